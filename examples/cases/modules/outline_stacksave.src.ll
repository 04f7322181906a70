; The saved stack is that of a frame that has gone.
; expect: unsupported
; reason: depends on the frame

define void @f() {
  %s = call ptr @llvm.stacksave.p0()
  call void @llvm.stackrestore.p0(ptr %s)
  ret void
}
