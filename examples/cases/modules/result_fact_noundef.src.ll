; Where the source gives poison, the target gives 100. That makes no caller undefined.
; expect: refuted

define internal i32 @g(i1 noundef %c) {
  %r = select i1 %c, i32 1, i32 poison
  ret i32 %r
}

define i32 @f(i1 noundef %c) {
  %r = call i32 @g(i1 %c)
  ret i32 0
}
