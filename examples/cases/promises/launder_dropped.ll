; The load joins the group of the store, and must then find its value.
; expect: unknown

define i32 @src(ptr %p) {
  store i32 1, ptr %p, !invariant.group !0
  call void @f()
  %q = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  %v = load i32, ptr %q, !invariant.group !0
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  store i32 1, ptr %p, !invariant.group !0
  call void @f()
  %v = load i32, ptr %p, !invariant.group !0
  ret i32 %v
}

declare void @f()
!0 = !{}
