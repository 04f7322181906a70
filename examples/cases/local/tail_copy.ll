; A copy may be marked `tail` unless it touches the stack.
; expect: proved
; wrong:   call void @llvm.memcpy.p0.p0.i64(ptr %a =>   tail call void @llvm.memcpy.p0.p0.i64(ptr %a
; wrong:   call void @llvm.memset =>   tail call void @llvm.memset
define void @src(ptr %p, ptr %q) {
  %a = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 8, i1 false)
  %r = call ptr @use(ptr %a)
  call void @llvm.memset.p0.i64(ptr %r, i8 0, i64 8, i1 false)
  ret void
}

define void @tgt(ptr %p, ptr %q) {
  %a = alloca i64
  tail call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 8, i1 false)
  %r = call ptr @use(ptr %a)
  call void @llvm.memset.p0.i64(ptr %r, i8 0, i64 8, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare ptr @use(ptr)
