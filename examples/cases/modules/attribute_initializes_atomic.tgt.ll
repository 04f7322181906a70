define void @g(ptr writeonly captures(none) %p) nosync {
  store atomic i32 1, ptr %p unordered, align 4
  ret void
}

define void @f(ptr initializes((0, 4)) %p) {
  call void @g(ptr %p)
  store i32 0, ptr %p, align 4
  ret void
}
