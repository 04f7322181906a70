; The two have one text, but only the first may jump to that label.
; expect: unknown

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
  %r = call i32 @a()
  ret i32 %r
}
