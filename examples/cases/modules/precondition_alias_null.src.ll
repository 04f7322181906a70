; An alias may stand for null.
; expect: refuted

@g = global i32 0
@a = alias i32, ptr inttoptr (i64 0 to ptr)

define internal i1 @h(ptr %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i1 @f() {
  %r = call i1 @h(ptr @a)
  ret i1 %r
}
