; The attributes say that the call in the body does nothing.
; expect: unknown

declare void @k()

define i32 @h(i32 %x) {
  call void @k()
  ret i32 %x
}

define i32 @f(i32 %x) {
  %r = call i32 @h(i32 %x) nounwind willreturn memory(none)
  ret i32 %r
}
