; Variable arguments may be passed in other registers.
; expect: unknown

define void @src(ptr %p) {
  call void (i32, ...) %p(i32 1, i32 2)
  ret void
}

define void @tgt(ptr %p) {
  call void %p(i32 1, i32 2)
  ret void
}
