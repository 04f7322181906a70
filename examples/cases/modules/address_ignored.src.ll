; A function that is only called loses the meaning of its address.
; expect: proved

define internal void @g() {
  ret void
}

define i1 @f(ptr %p) {
  call void @g()
  %same = icmp eq ptr %p, null
  ret i1 %same
}
