; expect: unknown
; reason: the target never ends
; The counter steps over the value that would end the loop, so no bounded run says anything.
define i32 @src(i32 noundef %x) {
  ret i32 %x
}

define i32 @tgt(i32 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, 1
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %x
}
