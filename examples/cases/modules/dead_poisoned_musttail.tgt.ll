define i32 @h(i32 %x) {
  ret i32 1
}

define i32 @g(i32 %x) {
  %r = musttail call i32 @h(i32 noundef %x)
  ret i32 %r
}

define i32 @f() {
  %a = call i32 @g(i32 poison)
  %b = call i32 @h(i32 poison)
  ret i32 %a
}
