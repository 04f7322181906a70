; The target writes to memory that it has declared invariant.
; expect: unknown

define i32 @src(ptr %p) {
  store i32 1, ptr %p
  %s = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  ret i32 0
}

define i32 @tgt(ptr %p) {
  %s = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  store i32 1, ptr %p
  ret i32 0
}
