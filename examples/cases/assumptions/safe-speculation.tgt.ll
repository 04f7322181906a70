@limit = global i32 0

declare void @fill(ptr)

define i32 @f(ptr noalias %out, i1 noundef %c) {
entry:
  call void @fill(ptr %out)
  %v = load i32, ptr @limit, align 4
  %spec.select = select i1 %c, i32 %v, i32 0
  ret i32 %spec.select
}
