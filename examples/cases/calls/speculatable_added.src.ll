; Only the target says that the callee is `speculatable`, and it may never return.
; expect: refuted

declare i8 @g(i8) nounwind memory(none)

define i8 @f(i8 noundef %x) {
  %r = call i8 @g(i8 %x)
  ret i8 %r
}
