; Wrong. A plain load that races gives undef.
; expect: refuted
@x = global i32 0, align 4
define i32 @h() {
  %v = load atomic i32, ptr @x unordered, align 4
  ret i32 %v
}

define i32 @src() {
  %v = call i32 @h()
  ret i32 %v
}

define i32 @tgt() {
  %v = load i32, ptr @x
  ret i32 %v
}
