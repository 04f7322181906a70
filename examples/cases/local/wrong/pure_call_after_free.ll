; A call without effects still needs its `dereferenceable` argument to be alive.
; expect: refuted

define i8 @src(ptr %p) {
  %x = call i8 @pure(ptr %p)
  call void @release(ptr %p)
  ret i8 %x
}

define i8 @tgt(ptr %p) {
  call void @release(ptr %p)
  %x = call i8 @pure(ptr %p)
  ret i8 %x
}

declare i8 @pure(ptr dereferenceable(1)) nounwind willreturn memory(none)
declare void @release(ptr)
