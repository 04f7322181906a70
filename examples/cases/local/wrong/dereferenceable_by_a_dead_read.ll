; A dead local may be read, so a read does not show that it is dereferenceable.
; expect: refuted

define void @src(ptr %q, i1 noundef %c) {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  %p = select i1 %c, ptr %a, ptr %q
  %x = load i8, ptr %p
  call void @use(ptr %p)
  ret void
}

define void @tgt(ptr %q, i1 noundef %c) {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  %p = select i1 %c, ptr %a, ptr %q
  %x = load i8, ptr %p
  call void @use(ptr dereferenceable(1) %p)
  ret void
}

declare void @use(ptr)
