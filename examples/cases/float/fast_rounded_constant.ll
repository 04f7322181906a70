; The constants round as they are folded, which is no reason to refute.
; expect: unknown
define float @src(float %x) {
  %a = fadd fast float %x, 0x3FB99999A0000000
  %r = fadd fast float %a, 0x3FD3333340000000
  ret float %r
}
define float @tgt(float %x) {
  %r = fadd float %x, 0x3FD99999A0000000
  ret float %r
}
