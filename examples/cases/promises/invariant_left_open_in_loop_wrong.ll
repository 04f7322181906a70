; Wrong. The next trip stores to invariant memory.
; expect: unknown
declare ptr @llvm.invariant.start.p0(i64, ptr)
declare void @llvm.invariant.end.p0(ptr, i64, ptr)

define void @src(ptr %p, i8 %n) {
e:
  br label %l
l:
  %i = phi i8 [0, %e], [%j, %b]
  store i8 %i, ptr %p
  %c = icmp ult i8 %i, %n
  br i1 %c, label %b, label %x
b:
  %d = call ptr @llvm.invariant.start.p0(i64 1, ptr %p)
  call void @llvm.invariant.end.p0(ptr %d, i64 1, ptr %p)
  %j = add i8 %i, 1
  br label %l
x:
  ret void
}

define void @tgt(ptr %p, i8 %n) {
e:
  br label %l
l:
  %i = phi i8 [0, %e], [%j, %b]
  store i8 %i, ptr %p
  %c = icmp ult i8 %i, %n
  br i1 %c, label %b, label %x
b:
  %d = call ptr @llvm.invariant.start.p0(i64 1, ptr %p)
  %j = add i8 %i, 1
  br label %l
x:
  ret void
}
