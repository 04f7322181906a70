; Poison stands for negative numbers too.
; expect: unknown
; reason: `errno`

declare double @sqrt(double)

define void @src() {
  ret void
}

define void @tgt() {
  %r = call double @sqrt(double poison)
  ret void
}
