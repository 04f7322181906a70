; It writes the list.
; expect: unknown
; reason: attributes that `llvm.va_start

define void @src(ptr %x, ...) {
  call void @llvm.va_start.p0(ptr %x)
  ret void
}

define void @tgt(ptr %x, ...) {
  call void @llvm.va_start.p0(ptr readonly %x)
  ret void
}
