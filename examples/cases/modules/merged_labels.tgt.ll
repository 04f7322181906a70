define i32 @a() {
  indirectbr ptr blockaddress(@a, %l), [label %l]
l:
  ret i32 1
}

define i32 @b() {
  indirectbr ptr blockaddress(@a, %l), [label %l]
l:
  ret i32 1
}

define i32 @f() {
  %r = call i32 @b()
  ret i32 %r
}
