; expect: refuted
; flags: --assume llvm
; passes: memcpyopt
; The caller sees the first fill if the call unwinds.
declare void @may_throw() memory(none)
define void @f(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 16, i1 false)
  call void @may_throw()
  %rest = getelementptr i8, ptr %p, i64 16
  call void @llvm.memset.p0.i64(ptr %rest, i8 1, i64 16, i1 false)
  ret void
}
