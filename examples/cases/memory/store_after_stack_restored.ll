; The target writes to the array after it has been popped.
; expect: unknown
; reason: stacksave

define void @src(i32 noundef %n) {
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i8, i32 %n
  store i8 1, ptr %a
  call void @llvm.stackrestore.p0(ptr %s)
  ret void
}

define void @tgt(i32 noundef %n) {
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i8, i32 %n
  call void @llvm.stackrestore.p0(ptr %s)
  store i8 1, ptr %a
  ret void
}
