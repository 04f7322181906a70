declare void @g(ptr) norecurse

define i64 @f(ptr noalias noundef %x, ptr noundef %y) {
  call void @g(ptr %y)
  %r = ptrtoint ptr %x to i64
  ret i64 %r
}
