; The callee has another frame pointer.
; expect: unsupported
; reason: depends on the frame

define i64 @f() {
  %s = call i64 asm sideeffect "mov 8(%rbp), $0", "=r"()
  ret i64 %s
}
