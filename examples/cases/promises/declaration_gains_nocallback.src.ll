; Nothing says that the callee keeps this promise.
; expect: refuted
declare void @g()

define void @f() {
  call void @g()
  ret void
}
