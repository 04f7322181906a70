define i32 @f(<3 x i1> %x) {
  %1 = bitcast <3 x i1> %x to i3
  %2 = icmp eq i3 %1, -1
  %r = zext i1 %2 to i32
  ret i32 %r
}
