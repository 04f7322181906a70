@t = external constant ptr

define internal i32 @part() {
  %s = call i32 @llvm.eh.typeid.for.p0(ptr @t)
  ret i32 %s
}

define i32 @f() {
  %s = call i32 @part()
  ret i32 %s
}
