; Wrong. A tail call must keep off its caller's variable arguments.
; expect: unknown
define void @src(i32 %x, ...) {
entry:
  call void @llvm.va_start.p0(ptr @gp)
  call void @f()
  call void @llvm.va_end.p0(ptr @gp)
  ret void
}

define void @tgt(i32 %x, ...) {
entry:
  call void @llvm.va_start.p0(ptr @gp)
  tail call void @f()
  call void @llvm.va_end.p0(ptr @gp)
  ret void
}

@gp = global ptr null
declare void @f()
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
