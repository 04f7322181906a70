; Undef plus anything is any value.
; expect: proved

define i32 @src(i32 %x) {
  %r = add i32 %x, undef
  ret i32 %r
}

define i32 @tgt(i32 %x) {
  ret i32 7
}
