; LLVM takes the intrinsic for `willreturn`, volatile or not.
; expect: unknown

define void @f(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 true)
  ret void
}
