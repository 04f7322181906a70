; Wrong. From the second trip on, the callee gets the local's address.
; expect: refuted
declare void @g(i64)
define i32 @src(i32 noundef %n) {
e:
  %a = alloca i32
  store i32 1, ptr %a
  %x = ptrtoint ptr %a to i64
  br label %l
l:
  %i = phi i32 [0, %e], [%i1, %l]
  %p = phi i64 [0, %e], [%x, %l]
  %i1 = add i32 %i, 1
  %c = icmp ult i32 %i1, %n
  br i1 %c, label %l, label %o
o:
  call void @g(i64 %p)
  %r = load i32, ptr %a
  ret i32 %r
}

define i32 @tgt(i32 noundef %n) {
e:
  %a = alloca i32
  store i32 1, ptr %a
  %x = ptrtoint ptr %a to i64
  br label %l
l:
  %i = phi i32 [0, %e], [%i1, %l]
  %p = phi i64 [0, %e], [%x, %l]
  %i1 = add i32 %i, 1
  %c = icmp ult i32 %i1, %n
  br i1 %c, label %l, label %o
o:
  call void @g(i64 %p)
  ret i32 1
}
