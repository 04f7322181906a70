; A debugger may let the program go on.
; expect: refuted

define void @src() {
  call void @llvm.debugtrap()
  ret void
}

define void @tgt() {
  call void @llvm.debugtrap() noreturn
  ret void
}
