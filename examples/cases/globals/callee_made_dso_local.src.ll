; The callee may lie in another shared object.
; expect: unsupported
; reason: dso_local
declare void @g()

define void @f() {
  call void @g()
  ret void
}
