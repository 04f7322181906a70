; Bytes may hold a pointer.
; expect: refuted
define void @src(b64 noundef %b, ptr %p) {
  store b64 %b, ptr %p
  ret void
}
define void @tgt(b64 noundef %b, ptr %p) {
  %i = bitcast b64 %b to i64
  store i64 %i, ptr %p
  ret void
}
