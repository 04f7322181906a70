define void @f(ptr readonly captures(none) %p) local_unnamed_addr mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  %p1 = alloca i8, align 1
  call void @llvm.lifetime.start.p0(ptr %p1)
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %p1, ptr %p, i64 1, i1 false)
  store i8 2, ptr %p1, align 1
  call void @llvm.lifetime.end.p0(ptr %p1)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)

declare void @llvm.lifetime.start.p0(ptr captures(none)) nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)

declare void @llvm.lifetime.end.p0(ptr captures(none)) nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
