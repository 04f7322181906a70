; Without `musttail` the stack may grow.
; expect: unknown

define i32 @src(i32 %x) {
  %r = musttail call i32 @h(i32 %x)
  ret i32 %r
}

define i32 @tgt(i32 %x) {
  %r = call i32 @h(i32 %x)
  ret i32 %r
}

declare i32 @h(i32)
