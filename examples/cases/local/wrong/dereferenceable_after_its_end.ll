; A local that has been written is no longer dereferenceable once its life has ended.
; expect: refuted

define void @src() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @use(ptr %a)
  ret void
}

define void @tgt() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @use(ptr dereferenceable(1) %a)
  ret void
}

declare void @use(ptr)
