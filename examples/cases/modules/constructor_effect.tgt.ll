@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer
declare void @hello()

define void @f() {
  ret void
}
