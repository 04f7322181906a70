define internal void @part(ptr %s) {
  call void @llvm.stackrestore.p0(ptr %s)
  ret void
}

define void @f() {
  %s = call ptr @llvm.stacksave.p0()
  call void @part(ptr %s)
  ret void
}
