; Every write is plain, in the callee too.
; expect: proved

define void @g(ptr writeonly captures(none) %p) nosync {
  store i32 1, ptr %p, align 4
  ret void
}

define void @f(ptr %p) {
  call void @g(ptr %p)
  store i32 0, ptr %p, align 4
  ret void
}
