; Both paths enter the loop from `%join`, which does not dominate it, and they bring different values.
; expect: refuted

define i32 @src(i1 noundef %c, i1 noundef %d, i32 noundef %n) {
entry:
  br i1 %d, label %test, label %other
test:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 10)
  br label %join
b:
  call void @use(i32 20)
  br label %join
join:
  %x = phi i32 [ 1, %a ], [ 2, %b ]
  br i1 %d, label %loop, label %other
other:
  br i1 %d, label %loop, label %none
loop:
  %i = phi i32 [ %x, %join ], [ 0, %other ], [ %j, %loop ]
  call void @use(i32 %i)
  %j = add i32 %i, 1
  %e = icmp eq i32 %j, %n
  br i1 %e, label %none, label %loop
none:
  ret i32 0
}

define i32 @tgt(i1 noundef %c, i1 noundef %d, i32 noundef %n) {
entry:
  br i1 %d, label %test, label %other
test:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 10)
  br label %join
b:
  call void @use(i32 20)
  br label %join
join:
  %x = phi i32 [ 3, %a ], [ 2, %b ]
  br i1 %d, label %loop, label %other
other:
  br i1 %d, label %loop, label %none
loop:
  %i = phi i32 [ %x, %join ], [ 0, %other ], [ %j, %loop ]
  call void @use(i32 %i)
  %j = add i32 %i, 1
  %e = icmp eq i32 %j, %n
  br i1 %e, label %none, label %loop
none:
  ret i32 0
}

declare void @use(i32)
