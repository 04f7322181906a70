; A `freeze` may not enter a loop, where it can differ from trip to trip.
; expect: refuted

declare i1 @ask(i64)

define void @src(i64 %x) {
entry:
  %v = freeze i64 %x
  br label %loop
loop:
  %more = call i1 @ask(i64 %v)
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt(i64 %x) {
entry:
  br label %loop
loop:
  %v = freeze i64 %x
  %more = call i1 @ask(i64 %v)
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
