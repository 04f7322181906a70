; Right. A byte that is not written through `%p` becomes undef.
; expect: unknown

define void @src(ptr initializes((0,1)) %p) {
  store i8 undef, ptr %p
  ret void
}

define void @tgt(ptr initializes((0,1)) %p) {
  ret void
}
