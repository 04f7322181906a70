; The second call of @use may still hold a pointer to the first local, which is dead on both sides.
; expect: proved

define void @src() {
  call void @helper()
  call void @helper()
  ret void
}

define void @tgt() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  ret void
}

define internal void @helper() {
  %a = alloca i32
  call void @use(ptr %a)
  ret void
}

declare void @use(ptr)
