; No callee keeps the local, so its value is known across a call.
; expect: proved

declare void @other()
declare void @take(ptr)

define i32 @src(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  store i32 7, ptr %a
  call void @other()
  %r = load i32, ptr %a
  %late = icmp eq i32 %i, 100000
  br i1 %late, label %give, label %latch
give:
  call void @take(ptr captures(none) %a)
  br label %latch
latch:
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %r
}

define i32 @tgt(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  store i32 7, ptr %a
  call void @other()
  %r = load i32, ptr %a
  %late = icmp eq i32 %i, 100000
  br i1 %late, label %give, label %latch
give:
  call void @take(ptr captures(none) %a)
  br label %latch
latch:
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 7
}
