; The bundle overrides the callee's `memory`, but not the call's.
; expect: unknown

@g = global i32 0

define void @h() memory(none) {
  ret void
}

define void @f() {
  store i32 1, ptr @g
  call void @h() [ "deopt"() ]
  ret void
}
