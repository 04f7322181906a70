declare void @reset() nounwind willreturn memory(inaccessiblemem: write)

define void @f() {
  call void @reset()
  ret void
}
