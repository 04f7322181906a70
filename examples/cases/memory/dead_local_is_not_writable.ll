; A dead local may be read, but not stored back.
; expect: refuted

declare void @use(ptr) memory(none)

define void @src() {
  %a = alloca i16
  call void @use(ptr writable dereferenceable(2) %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

define void @tgt() {
  %a = alloca i16
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @use(ptr writable dereferenceable(2) %a)
  ret void
}
