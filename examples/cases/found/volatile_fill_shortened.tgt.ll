define void @f(ptr noalias %p, ptr %q) {
  %1 = getelementptr i8, ptr %p, i64 1
  call void @llvm.memset.p0.i64(ptr align 1 %1, i8 7, i64 3, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 1, i1 false)
  ret void
}
