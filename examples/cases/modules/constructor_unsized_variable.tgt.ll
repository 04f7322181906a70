@e = external global [0 x i32]
@llvm.global_ctors = appending global [0 x {i32,ptr,ptr}] zeroinitializer

define i32 @f() {
  %v = load i32, ptr @e
  ret i32 %v
}

define void @other() {
  ret void
}
