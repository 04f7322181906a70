define internal void @b() unnamed_addr {
  ret void
}

define i64 @f() {
  call void @b()
  %address = ptrtoint ptr @b to i64
  %low = and i64 %address, 63
  ret i64 %low
}
