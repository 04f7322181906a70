; Right. The target's zero of another type is no match for the source's.
; expect: proved
define float @src(float noundef %x) {
  %r = fsub reassoc nsz float %x, %x
  ret float %r
}

define float @tgt(float noundef %x) {
  %z = fneg half 0.0
  ret float 0.0
}
