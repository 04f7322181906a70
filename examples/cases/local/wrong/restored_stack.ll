; `llvm.stackrestore` frees a local of the entry block that was made after the stack was saved.
; expect: unknown

define i8 @src() {
  %a = alloca i8
  %saved = call ptr @llvm.stacksave.p0()
  call void @llvm.stackrestore.p0(ptr %saved)
  store i8 1, ptr %a
  %x = load i8, ptr %a
  ret i8 %x
}

define i8 @tgt() {
  %saved = call ptr @llvm.stacksave.p0()
  %a = alloca i8
  call void @llvm.stackrestore.p0(ptr %saved)
  store i8 1, ptr %a
  %x = load i8, ptr %a
  ret i8 %x
}
