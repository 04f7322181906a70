; A store of no bytes needs no allocation.
; expect: proved

define void @src(ptr noundef %p) {
  ret void
}

define void @tgt(ptr noundef %p) {
  store {} zeroinitializer, ptr %p
  ret void
}
