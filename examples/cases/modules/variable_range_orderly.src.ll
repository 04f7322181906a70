; Without races the sum cannot overflow.
; expect: proved
; flags: --assume no-racing-writes

@mode = internal global i32 0, align 4

define void @set() {
  store i32 1, ptr @mode, align 4
  ret void
}

define i32 @f() {
  %v = load i32, ptr @mode, align 4
  %r = add i32 %v, 1
  ret i32 %r
}
