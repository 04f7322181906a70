; An alias of a variable is not null.
; expect: proved

@g = global i32 0
@a = alias i32, ptr @g

define internal i1 @h(ptr %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i1 @f() {
  %r = call i1 @h(ptr @a)
  ret i1 %r
}
