; Two uses of it may differ, though only after many trips.
; expect: bounded

define i32 @src(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %v = phi i32 [ 0, %entry ], [ %v.next, %loop ]
  %late = icmp eq i32 %i, 100000
  %v.next = select i1 %late, i32 %x, i32 %v
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = mul i32 %v, 2
  ret i32 %r
}

define i32 @tgt(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %v = phi i32 [ 0, %entry ], [ %v.next, %loop ]
  %late = icmp eq i32 %i, 100000
  %v.next = select i1 %late, i32 %x, i32 %v
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = add i32 %v, %v
  ret i32 %r
}
