; `ipsccp` empties an internal function that nothing calls.
; expect: proved

define internal i32 @unused() {
  ret i32 1
}

define void @f() {
  ret void
}
