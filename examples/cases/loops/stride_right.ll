; A product becomes a second counter.
; expect: proved

declare void @use(i64)

define void @src(i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %product = mul i32 %i, 12
  %wide = sext i32 %product to i64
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
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %product = phi i32 [ 0, %entry ], [ %product.next, %loop ]
  %product.next = add i32 %product, 12
  %wide = sext i32 %product to i64
  call void @use(i64 %wide)
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
