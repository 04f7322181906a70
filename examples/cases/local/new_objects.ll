; A new local holds undef, and what `calloc` gives holds zeros.
; expect: proved
; wrong: ret i32 0 => ret i32 1
; wrong: store i32 7, => store i32 poison,
define i32 @src(ptr %q) {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  %u = load i32, ptr %a
  store i32 %u, ptr %q
  call void @use(ptr %a)
  %p = call ptr @calloc(i64 1, i64 4)
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %q) {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 7, ptr %q
  call void @use(ptr %a)
  %p = call ptr @calloc(i64 1, i64 4)
  ret i32 0
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @use(ptr)
declare noalias ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0, 1) "alloc-family"="malloc"
