; A variable is not at null.
; expect: proved

@g = external global i8

define internal i1 @h(ptr %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i1 @f() {
  %r = call i1 @h(ptr @g)
  ret i1 %r
}
