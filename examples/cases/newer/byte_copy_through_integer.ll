; One poison bit of a b64 makes the whole i64 poison, which spoils the other bytes of the copy.
; expect: refuted
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @src(ptr noundef %d, ptr noundef %s) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 8, i1 false)
  ret void
}

define void @tgt(ptr noundef %d, ptr noundef %s) {
  %b = load b64, ptr %s, align 1
  %i = bitcast b64 %b to i64
  store i64 %i, ptr %d, align 1
  ret void
}
