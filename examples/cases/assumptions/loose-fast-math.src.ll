; expect: unknown
; flags: --assume loose-fast-math
; passes: instcombine
; The first sum lacks the flags, so it must be rounded.
define float @f(float noundef %x) {
  %first = fadd float %x, 1.0
  %second = fadd reassoc nsz float %first, 2.0
  ret float %second
}
