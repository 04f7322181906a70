; A `memmove` may be a `memcpy` if its bytes do not overlap.
; expect: proved
; wrong: @llvm.memmove.p0.p0.i64(ptr %near => @llvm.memcpy.p0.p0.i64(ptr %near
define void @src(ptr %p) {
  %far = getelementptr inbounds i8, ptr %p, i64 8
  %near = getelementptr inbounds i8, ptr %p, i64 7
  call void @llvm.memmove.p0.p0.i64(ptr %far, ptr %p, i64 8, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %near, ptr %p, i64 8, i1 false)
  ret void
}

define void @tgt(ptr %p) {
  %far = getelementptr inbounds i8, ptr %p, i64 8
  %near = getelementptr inbounds i8, ptr %p, i64 7
  call void @llvm.memcpy.p0.p0.i64(ptr %far, ptr %p, i64 8, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %near, ptr %p, i64 8, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
