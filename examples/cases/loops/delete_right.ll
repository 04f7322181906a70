; A loop that must end is replaced by its result.
; expect: proved

define i64 @src(i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i64 %i, 1
  %more = icmp ne i64 %i, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %i
}

define i64 @tgt(i64 noundef %n) {
  ret i64 %n
}
