; That the byte never changes does not let the function read it.
; expect: refuted

define i8 @src(ptr %p) {
  %v = load i8, ptr %p, !invariant.load !{}
  ret i8 %v
}

define i8 @tgt(ptr %p) memory(write) {
  %v = load i8, ptr %p, !invariant.load !{}
  ret i8 %v
}
