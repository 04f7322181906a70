@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer

declare void @puts()

define void @f() {
  call void @puts()
  ret void
}
