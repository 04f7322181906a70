; The call cannot change memory that has been declared invariant.
; expect: proved

define i32 @src(ptr %p) {
  %s = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  %a = load i32, ptr %p
  call void @other()
  %b = load i32, ptr %p
  ret i32 %b
}

define i32 @tgt(ptr %p) {
  %s = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  %a = load i32, ptr %p
  call void @other()
  ret i32 %a
}

declare void @other()
