; Without its guard, the rotated loop runs once when the source does not.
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
  %any = icmp ne i64 %n, -1
  br i1 %any, label %body, label %exit
body:
  %j = phi i64 [ 0, %entry ], [ %i.next, %body ]
  %t = phi i32 [ 0, %entry ], [ %s.next, %body ]
  %at = getelementptr inbounds i32, ptr %p, i64 %j
  %x = load i32, ptr %at
  %twice = mul i32 %t, 2
  %s.next = xor i32 %twice, %x
  %i.next = add i64 %j, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %body, label %exit
exit:
  %r = phi i32 [ 0, %entry ], [ %s.next, %body ]
  ret i32 %r
}
