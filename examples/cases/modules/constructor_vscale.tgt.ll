@e = global i32 1
@llvm.global_ctors = appending global [0 x {i32,ptr,ptr}] zeroinitializer

define void @other() {
  ret void
}
