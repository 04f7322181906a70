; The attributes of a lifetime marker bind, even if its local becomes a variable.
; expect: unknown

define i8 @src() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  ret i8 1
}

define i8 @tgt() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a) noreturn
  ret i8 1
}

declare void @llvm.lifetime.start.p0(ptr)
