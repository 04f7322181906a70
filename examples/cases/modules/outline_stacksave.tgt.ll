define internal ptr @part() {
  %s = call ptr @llvm.stacksave.p0()
  ret ptr %s
}

define void @f() {
  %s = call ptr @part()
  call void @llvm.stackrestore.p0(ptr %s)
  ret void
}
