; expect: unknown
; reason: changed block `%late`
; The rewrite goes wrong after a million trips, which no search reaches. That is no `bounded`.
declare i1 @more()

define i32 @src() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}

define i32 @tgt() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  %many = icmp eq i32 %i, 1000000
  br i1 %many, label %late, label %early
late:
  ret i32 1
early:
  ret i32 0
}
