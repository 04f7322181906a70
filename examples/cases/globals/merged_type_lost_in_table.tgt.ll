@a = internal unnamed_addr constant i32 1
@table = constant [2 x ptr] [ptr @a, ptr @a]

define void @f() {
  ret void
}

!0 = !{i64 0, !"T"}
