; A b64 carries each bit with its poison and provenance, so a load and a store do what memcpy does.
; expect: proved
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @src(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false)
  ret void
}

define void @tgt(ptr noundef %d, ptr noundef %s) {
  %b = load b64, ptr %s, align 1
  store b64 %b, ptr %d, align 1
  ret void
}
