; Wrong. Another thread may write the other three bytes.
; expect: unknown
@x = global i32 0, align 4

define i32 @src() {
  store i8 0, ptr @x
  %a = load atomic i32, ptr @x monotonic, align 4
  %b = load atomic i32, ptr @x monotonic, align 4
  %r = sub i32 %b, %a
  ret i32 %r
}

define i32 @tgt() {
  store i8 0, ptr @x
  %a = load atomic i32, ptr @x monotonic, align 4
  %b = load atomic i32, ptr @x monotonic, align 4
  %r = sub i32 %a, %b
  ret i32 %r
}
