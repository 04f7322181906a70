define i32 @a() {
  br label %l
l:
  ret i32 1
}

define i32 @b() {
  br label %l
l:
  ret i32 1
}

define i32 @f() {
  %r = call i32 @b()
  ret i32 %r
}
