; A callee may read back what was written through a parameter.
; expect: unknown
; reason: no way to do here

declare i8 @read(ptr captures(none)) memory(read) nounwind willreturn

define i8 @src(ptr writeonly noalias %p) {
  store i8 1, ptr %p
  %r = call i8 @read(ptr %p)
  store i8 2, ptr %p
  ret i8 %r
}

define i8 @tgt(ptr writeonly noalias %p) {
  store i8 7, ptr %p
  %r = call i8 @read(ptr %p)
  store i8 2, ptr %p
  ret i8 %r
}
