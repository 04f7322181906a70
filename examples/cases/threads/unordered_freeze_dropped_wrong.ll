; Wrong. Another thread may store poison.
; expect: unknown
@x = global i32 0, align 4

define i32 @src() {
  store atomic i32 0, ptr @x unordered, align 4
  %v = load atomic i32, ptr @x unordered, align 4
  %r = freeze i32 %v
  ret i32 %r
}

define i32 @tgt() {
  store atomic i32 0, ptr @x unordered, align 4
  %v = load atomic i32, ptr @x unordered, align 4
  ret i32 %v
}
