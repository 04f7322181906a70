; A local starts out dead if a `llvm.lifetime.start` names it, even in a block that cannot be reached.
; expect: refuted

define i8 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  %x = load i8, ptr %a
  ret i8 %x
}

define i8 @tgt() {
  %a = alloca i8
  store i8 1, ptr %a
  %x = load i8, ptr %a
  ret i8 %x
never:
  call void @llvm.lifetime.start.p0(ptr %a)
  ret i8 0
}
