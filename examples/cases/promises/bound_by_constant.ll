; No callee can write a constant. So the new attribute refutes nothing.
; expect: unknown

@k = constant i8 0

declare void @use(ptr)

define void @src() {
  call void @use(ptr @k)
  ret void
}

define void @tgt() {
  call void @use(ptr noalias readonly @k)
  ret void
}
