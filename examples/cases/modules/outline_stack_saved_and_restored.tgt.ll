declare void @g()

define internal void @part() {
  %s = call ptr @llvm.stacksave.p0()
  call void @g()
  call void @llvm.stackrestore.p0(ptr %s)
  ret void
}

define void @f() {
  call void @part()
  ret void
}
