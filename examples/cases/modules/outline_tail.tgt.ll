define internal ptr @a(ptr %p) {
  ret ptr %p
}

define internal i32 @b(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @f(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %p = call ptr @a(ptr %a)
  %r = call i32 @b(ptr %p)
  ret i32 %r
}
