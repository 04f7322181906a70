; Nor may `norecurse`.
; expect: refuted

define i8 @down(i8 noundef %n) {
entry:
  %end = icmp eq i8 %n, 0
  br i1 %end, label %done, label %more
more:
  %m = sub i8 %n, 2
  %r = call i8 @down(i8 %m)
  ret i8 %r
done:
  ret i8 0
}
