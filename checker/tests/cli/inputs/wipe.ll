@banner = constant [6 x i8] c"locked"

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @wipe(ptr %key) {
  call void @llvm.memset.p0.i64(ptr %key, i8 90, i64 6, i1 true)
  call void @llvm.memcpy.p0.p0.i64(ptr %key, ptr @banner, i64 6, i1 false)
  ret void
}
