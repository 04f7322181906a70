define internal void @g() unnamed_addr {
  ret void
}

define i1 @f(ptr %p) {
  call void @g()
  %same = icmp eq ptr %p, @g
  ret i1 %same
}
