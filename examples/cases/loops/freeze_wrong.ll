; A `freeze` may not enter a loop, where it can differ from trip to trip.
; expect: unknown

declare void @use(i64)

define void @src(i64 %x) {
entry:
  %v = freeze i64 %x
  br label %loop
loop:
  call void @use(i64 %v)
  br label %loop
}

define void @tgt(i64 %x) {
entry:
  br label %loop
loop:
  %v = freeze i64 %x
  call void @use(i64 %v)
  br label %loop
}
