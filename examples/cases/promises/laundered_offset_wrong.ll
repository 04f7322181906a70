; Wrong. The two accesses are through different pointers.
; expect: unknown
declare ptr @llvm.launder.invariant.group.p0(ptr)
!0 = !{}
declare void @h(ptr)
define i8 @src(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 8
  store i8 1, ptr %a, !invariant.group !0
  %q = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  %b = getelementptr i8, ptr %q, i64 8
  call void @h(ptr %q)
  %r = load i8, ptr %b, !invariant.group !0
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 8
  store i8 1, ptr %a, !invariant.group !0
  %q = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  %b = getelementptr i8, ptr %q, i64 8
  call void @h(ptr %q)
  %r = load i8, ptr %b, !invariant.group !0
  ret i8 1
}
