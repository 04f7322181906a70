; A volatile access passes an atomic one wherever a plain access does.
; expect: proved

@x = external global i32, align 4
@y = external global i32, align 4

define i32 @src(i32 noundef %v) {
  store volatile i32 %v, ptr @x, align 4
  %a = load atomic i32, ptr @y acquire, align 4
  ret i32 %a
}

define i32 @tgt(i32 noundef %v) {
  %a = load atomic i32, ptr @y acquire, align 4
  store volatile i32 %v, ptr @x, align 4
  ret i32 %a
}
