; expect: proved
; flags: --assume no-racing-writes
; The value is read back, which gives undef if another thread writes there too.
define i32 @f(ptr noundef %p) {
  store i32 1, ptr %p
  ret i32 1
}
