; The target may load early if the source is sure to get to that load.
; expect: proved
; wrong: %v = load i32, ptr %p\n => %v = load i32, ptr %p\n  %early = load i32, ptr %q\n
define i32 @src(ptr %p, ptr %q) {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  %v = load i32, ptr %p
  call void @use(ptr %a, i32 %v)
  %w = load i32, ptr %q
  ret i32 %w
}

define i32 @tgt(ptr %p, ptr %q) {
  %a = alloca i32
  %v = load i32, ptr %p
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a, i32 %v)
  %w = load i32, ptr %q
  ret i32 %w
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @use(ptr, i32)
