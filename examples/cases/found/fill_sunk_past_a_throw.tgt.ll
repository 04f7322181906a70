declare void @may_throw() #0
define void @f(ptr %p) {
  call void @may_throw()
  %rest = getelementptr i8, ptr %p, i64 16
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 32, i1 false)
  ret void
}
attributes #0 = { memory(none) }
