; The counter is widened, and its test becomes an inequality.
; expect: proved

declare void @use(i64)

define void @src(i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %wide = sext i32 %i to i64
  call void @use(i64 %wide)
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt(i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  %end = zext i32 %n to i64
  br i1 %any, label %loop, label %exit
loop:
  %wide = phi i64 [ 0, %entry ], [ %wide.next, %loop ]
  call void @use(i64 %wide)
  %wide.next = add nuw nsw i64 %wide, 1
  %more = icmp ne i64 %wide.next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
