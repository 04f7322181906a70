; 1 is one of the values that it may give.
; expect: proved
declare i32 @isdigit(i32)

define i32 @src(i32 %x) {
  %r = call i32 @isdigit(i32 %x)
  ret i32 %r
}

define i32 @tgt(i32 %x) {
  %s = sub i32 %x, 48
  %b = icmp ult i32 %s, 10
  %r = zext i1 %b to i32
  ret i32 %r
}
