; Wrong. The range ends within the loop, so the call may write it.
; expect: unknown
declare void @g()
declare ptr @llvm.invariant.start.p0(i64, ptr)
declare void @llvm.invariant.end.p0(ptr, i64, ptr)

define i8 @src(ptr %p) {
e:
  %d = call ptr @llvm.invariant.start.p0(i64 1, ptr %p)
  %a = load i8, ptr %p
  br label %l
l:
  %i = phi i1 [false, %e], [true, %b]
  br i1 %i, label %x, label %b
b:
  call void @llvm.invariant.end.p0(ptr %d, i64 1, ptr %p)
  br label %l
x:
  call void @g()
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt(ptr %p) {
e:
  %d = call ptr @llvm.invariant.start.p0(i64 1, ptr %p)
  %a = load i8, ptr %p
  br label %l
l:
  %i = phi i1 [false, %e], [true, %b]
  br i1 %i, label %x, label %b
b:
  call void @llvm.invariant.end.p0(ptr %d, i64 1, ptr %p)
  br label %l
x:
  call void @g()
  %r = load i8, ptr %p
  ret i8 %a
}
