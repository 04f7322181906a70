define i8 @f(ptr byval(i16) align 2 %p, ptr %q, i8 %x, i1 %c) {
entry:
  ret i8 %x
}
