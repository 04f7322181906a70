; After `llvm.invariant.end` the call may write again.
; expect: unknown

define i32 @src(ptr %p) {
  %s = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  call void @llvm.invariant.end.p0(ptr %s, i64 4, ptr %p)
  %a = load i32, ptr %p
  call void @other()
  %b = load i32, ptr %p
  ret i32 %b
}

define i32 @tgt(ptr %p) {
  %s = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  call void @llvm.invariant.end.p0(ptr %s, i64 4, ptr %p)
  %a = load i32, ptr %p
  call void @other()
  ret i32 %a
}

declare void @other()
