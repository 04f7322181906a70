; Starting a live object again makes it uninitialised.
; expect: refuted
; flags: --llvm 23
define i8 @src() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  %r = load i8, ptr %a
  ret i8 %r
}
define i8 @tgt() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  call void @llvm.lifetime.start.p0(ptr %a)
  %r = load i8, ptr %a
  ret i8 %r
}
