; A marker on poison does nothing, but one on a local ends its life.
; expect: unknown

define i8 @src() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr nonnull poison)
  store i8 1, ptr %a
  call void @use(ptr %a)
  ret i8 0
}

define i8 @tgt() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr nonnull %a)
  store i8 1, ptr %a
  call void @use(ptr %a)
  ret i8 0
}

declare void @use(ptr)
