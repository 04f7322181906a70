; Both ends move together.
; expect: proved

declare void @g()

define void @f() {
  %s = call ptr @llvm.stacksave.p0()
  call void @g()
  call void @llvm.stackrestore.p0(ptr %s)
  ret void
}
