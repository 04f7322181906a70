; Its address is compared.
; expect: unsupported

define internal void @g() {
  ret void
}

define i1 @f(ptr %p) {
  call void @g()
  %same = icmp eq ptr %p, @g
  ret i1 %same
}
