; expect: refuted
; flags: --assume llvm
; passes: memcpyopt
; The volatile fill loses its first byte, and is no longer volatile.
define void @f(ptr noalias %p, ptr %q) {
  call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 4, i1 true)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 1, i1 false)
  ret void
}
