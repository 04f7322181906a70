; A `noalias` parameter becomes a scope.
; expect: proved

define internal i32 @swap(ptr noalias %p, ptr %slot) {
  store i32 1, ptr %p
  %q = load ptr, ptr %slot
  %v = load i32, ptr %q
  ret i32 %v
}

define i32 @f(ptr noundef %p, ptr noundef %slot) {
  %v = call i32 @swap(ptr %p, ptr %slot)
  ret i32 %v
}
