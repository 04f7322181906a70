; A callee that returns makes progress.
; expect: proved
declare void @g() willreturn

define void @f() {
  call void @g()
  ret void
}
