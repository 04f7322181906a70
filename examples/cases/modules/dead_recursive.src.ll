; A parameter and a result that only go round a recursion are dropped.
; expect: proved

declare void @emit(i32)

define internal i32 @walk(i32 %unused, i32 noundef %n) {
entry:
  call void @emit(i32 %n)
  %end = icmp eq i32 %n, 0
  br i1 %end, label %done, label %more
more:
  %m = lshr i32 %n, 1
  %r = call i32 @walk(i32 %unused, i32 %m)
  ret i32 %r
done:
  ret i32 3
}

define void @f(i32 noundef %a, i32 noundef %n) {
  %r = call i32 @walk(i32 %a, i32 %n)
  ret void
}
