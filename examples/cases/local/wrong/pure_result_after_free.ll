; A call without effects still promises that its `dereferenceable` result is alive.
; expect: refuted

define ptr @src(ptr %p) {
  %x = call ptr @pure(ptr %p)
  call void @release(ptr %p)
  ret ptr %x
}

define ptr @tgt(ptr %p) {
  call void @release(ptr %p)
  %x = call ptr @pure(ptr %p)
  ret ptr %x
}

declare dereferenceable(1) ptr @pure(ptr) nounwind willreturn memory(none)
declare void @release(ptr)
