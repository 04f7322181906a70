; A callee that reads nothing cannot tell how often it is called.
; expect: proved

declare void @reset() nounwind willreturn memory(inaccessiblemem: write)

define internal void @g() {
  call void @reset()
  ret void
}

define void @f() {
  call void @g()
  call void @reset()
  ret void
}
