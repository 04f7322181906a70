; The array and the saving of the stack are of no use.
; expect: proved

define void @src(i32 noundef %n) {
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i8, i32 %n
  store i8 1, ptr %a
  call void @llvm.stackrestore.p0(ptr %s)
  ret void
}

define void @tgt(i32 noundef %n) {
  ret void
}
