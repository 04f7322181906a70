; A laundered pointer starts a new group.
; expect: unknown

define i32 @src(ptr %p) {
  store i32 7, ptr %p, !invariant.group !0
  call void @other()
  %q = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  %b = load i32, ptr %q, !invariant.group !0
  ret i32 %b
}

define i32 @tgt(ptr %p) {
  store i32 7, ptr %p, !invariant.group !0
  call void @other()
  ret i32 7
}

declare void @other()
!0 = !{}
