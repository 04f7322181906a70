; The attributes say that the call in the body does nothing.
; expect: unknown

declare void @k()

define void @h() {
  call void @k()
  ret void
}

define void @src() {
  call void @h() memory(none) nounwind willreturn
  ret void
}

define void @tgt() {
  ret void
}
