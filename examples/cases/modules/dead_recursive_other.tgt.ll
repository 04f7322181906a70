declare void @emit(i32)

define internal void @walk(i32 noundef %n) {
entry:
  call void @emit(i32 %n)
  %end = icmp eq i32 %n, 0
  br i1 %end, label %done, label %more
more:
  %m = lshr i32 %n, 1
  call void @walk(i32 %m)
  ret void
done:
  ret void
}

define void @f(i32 noundef %a, i32 noundef %n) {
  call void @walk(i32 %a)
  ret void
}
