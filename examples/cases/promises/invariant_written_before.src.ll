; The source changes an invariant location, even if the callee changes it back.
; expect: unknown

declare void @g(ptr)

define i32 @f(ptr %p) {
  store i32 1, ptr %p
  call void @g(ptr %p)
  %v = load i32, ptr %p, !invariant.load !{}
  ret i32 %v
}
