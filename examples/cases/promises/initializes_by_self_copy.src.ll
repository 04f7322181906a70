; The copy reads the bytes before it writes them.
; expect: refuted
define void @f(ptr %p, ptr %q, i8 %x, i1 %c) {
entry:
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 16, i1 false)
  ret void
}
