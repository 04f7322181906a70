; The value is unused, but a `musttail` call demands it.
; expect: refuted

define i32 @h(i32 %x) {
  ret i32 1
}

define i32 @g(i32 %x) {
  %r = musttail call i32 @h(i32 noundef %x)
  ret i32 %r
}

define i32 @f() {
  %a = call i32 @g(i32 1)
  %b = call i32 @h(i32 1)
  ret i32 %a
}
