define i8 @f(i8 %x, i8 %c) {
entry:
  switch i8 %c, label %join [
    i8 0, label %join
    i8 1, label %join
    i8 8, label %join
  ]
join:
  %r = phi i8 [ %x, %entry ], [ %x, %entry ], [ %x, %entry ], [ %x, %entry ]
  ret i8 %r
}
