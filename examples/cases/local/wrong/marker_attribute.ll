; The attributes of a lifetime marker bind, even if its local becomes a variable.
; expect: refuted

define i8 @src() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  %x = load i8, ptr %a
  ret i8 %x
}

define i8 @tgt() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr noundef align 64 %a)
  store i8 1, ptr %a
  %x = load i8, ptr %a
  ret i8 %x
}

declare void @llvm.lifetime.start.p0(ptr)
