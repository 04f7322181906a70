; Wrong. The pointer is copied to a global.
; expect: unknown
@G = global ptr null
define void @src(ptr %p) {
  %a = alloca ptr
  store ptr %p, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr @G, ptr %a, i64 8, i1 false)
  ret void
}

define void @tgt(ptr captures(none) %p) {
  %a = alloca ptr
  store ptr %p, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr @G, ptr %a, i64 8, i1 false)
  ret void
}
