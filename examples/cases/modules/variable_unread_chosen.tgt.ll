define void @f(i1 noundef %c, ptr noundef %p) {
  ret void
}
