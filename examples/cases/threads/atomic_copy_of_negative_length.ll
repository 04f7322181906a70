; expect: unknown
; reason: has a sign
define void @src(ptr %to, ptr %from) {
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i8(ptr align 2 %to, ptr align 2 %from, i8 -2, i32 2)
  ret void
}
define void @tgt(ptr %to, ptr %from) {
  unreachable
}
