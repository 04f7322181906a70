define i32 @f(ptr noundef align 4 dereferenceable(4) %p, ptr noundef %done, i1 noundef %c) {
entry:
  store atomic i32 1, ptr %done release, align 4
  %v = load i32, ptr %p, align 4
  %spec.select = select i1 %c, i32 %v, i32 0
  ret i32 %spec.select
}
