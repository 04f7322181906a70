@e = global float 0x37A16C2000000000
@llvm.global_ctors = appending global [0 x {i32,ptr,ptr}] zeroinitializer

define void @other() {
  ret void
}
