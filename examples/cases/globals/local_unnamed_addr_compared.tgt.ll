@g = local_unnamed_addr constant i32 1

define i1 @f(ptr %p) {
  %c = icmp eq ptr %p, @g
  ret i1 %c
}
