; A callee that writes nothing and surely returns nothing cannot let a pointer out.
; expect: proved

declare void @look(ptr) memory(read) nounwind willreturn

define void @src(ptr %p) {
  call void @look(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @look(ptr captures(none) %p)
  ret void
}
