; A local is not dereferenceable before its life starts.
; expect: refuted

define void @src() {
  %a = alloca i8
  call void @use(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  ret void
}

define void @tgt() {
  %a = alloca i8
  call void @use(ptr dereferenceable(1) %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  ret void
}

declare void @use(ptr)
