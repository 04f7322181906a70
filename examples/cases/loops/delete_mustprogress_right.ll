; The loop need not end, but `mustprogress` lets the target assume that it does.
; expect: proved

define i64 @src(i64 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i64 %i, 2
  %more = icmp ne i64 %i, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %i
}

define i64 @tgt(i64 noundef %n) {
  ret i64 %n
}
