; Nothing says that the callee keeps this promise.
; expect: unknown
; reason: declaration
declare void @g()

define void @f() {
  call void @g()
  ret void
}
