; Without the end, the caller may no longer write.
; expect: unknown

define i32 @src(ptr %p) {
  %s = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  call void @llvm.invariant.end.p0(ptr %s, i64 4, ptr %p)
  ret i32 0
}

define i32 @tgt(ptr %p) {
  %s = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  ret i32 0
}
