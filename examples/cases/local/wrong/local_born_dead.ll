; A local whose address gets out starts out dead too, if a block that cannot be reached starts its life.
; expect: unknown

define void @src() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @use(ptr %a)
  ret void
}

define void @tgt() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @use(ptr %a)
  ret void
never:
  call void @llvm.lifetime.start.p0(ptr %a)
  ret void
}

declare void @use(ptr)
