; C17 7.4p1: the argument must be a character or `EOF`.
; expect: refuted
declare i32 @isdigit(i32)

define i1 @src(i32 noundef %x) {
  %s = sub i32 %x, 48
  %b = icmp ult i32 %s, 10
  ret i1 %b
}

define i1 @tgt(i32 noundef %x) {
  %r = call i32 @isdigit(i32 %x)
  %b = icmp ne i32 %r, 0
  ret i1 %b
}
