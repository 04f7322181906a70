@g = global i32 0
@a = alias i32, ptr inttoptr (i64 0 to ptr)

define internal i1 @h(ptr %p) {
  ret i1 false
}

define i1 @f() {
  %r = call i1 @h(ptr @a)
  ret i1 %r
}
