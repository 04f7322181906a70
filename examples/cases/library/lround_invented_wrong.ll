; It may set `errno` if the result does not fit.
; expect: unknown
; reason: `errno`

declare i64 @lround(double)

define void @src(double %x) {
  ret void
}

define void @tgt(double %x) {
  %r = call i64 @lround(double %x)
  ret void
}
