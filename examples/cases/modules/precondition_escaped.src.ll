; Its address gets out.
; expect: refuted

define internal i8 @half(i8 noundef %x) noinline {
  %r = sdiv i8 %x, 2
  ret i8 %r
}
declare void @keep(ptr)

define i8 @f(i8 noundef %x) {
  call void @keep(ptr @half)
  %small = and i8 %x, 63
  %r = call i8 @half(i8 %small)
  ret i8 %r
}
