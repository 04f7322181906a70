define range(i8 0, -1) i8 @f() {
  %x = select i1 false, i8 1, i8 undef
  %r = shl nuw nsw i8 %x, 1
  ret i8 %r
}
