; The condition before a call is its precondition.
; expect: proved

define internal i8 @next(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}

define i8 @f(i8 noundef %x) {
  %fits = icmp ult i8 %x, 100
  br i1 %fits, label %then, label %else
then:
  %r = call i8 @next(i8 %x)
  ret i8 %r
else:
  ret i8 0
}
