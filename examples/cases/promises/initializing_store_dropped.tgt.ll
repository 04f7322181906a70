define void @f(ptr initializes((0, 2)) %p, ptr %q, i8 %x, i1 %c) {
entry:
  %v11 = load i16, ptr %p, align 1
  store i8 3, ptr %q
  ret void
}
