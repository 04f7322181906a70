; Undef may be negative.
; expect: unknown
; reason: `errno`

declare double @sqrt(double)

define void @src() {
  ret void
}

define void @tgt() {
  %r = call double @sqrt(double undef)
  ret void
}
