@a = internal global i32 0
@b = internal global i32 0
@llvm.used = appending global [1 x ptr] [ptr @a], section "llvm.metadata"

define void @f() {
  ret void
}
