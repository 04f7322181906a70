; The index wraps on trip 257, which only the directed search reaches.
; expect: refuted

define i32 @src(ptr noundef %p, i64 noundef %n) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %body ]
  %s = phi i32 [ 0, %entry ], [ %s.next, %body ]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %body, label %exit
body:
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %twice = mul i32 %s, 2
  %s.next = xor i32 %twice, %x
  %i.next = add i64 %i, 1
  br label %head
exit:
  ret i32 %s
}

define i32 @tgt(ptr noundef %p, i64 noundef %n) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %body ]
  %s = phi i32 [ 0, %entry ], [ %s.next, %body ]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %body, label %exit
body:
  %low = and i64 %i, 255
  %at = getelementptr inbounds i32, ptr %p, i64 %low
  %x = load i32, ptr %at
  %twice = shl i32 %s, 1
  %s.next = xor i32 %twice, %x
  %i.next = add i64 %i, 1
  br label %head
exit:
  ret i32 %s
}
