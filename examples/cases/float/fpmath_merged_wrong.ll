; Wrong. The exact quotient is replaced by an inexact one.
; expect: unknown
define float @src(float %x, float %y) {
  %a = fdiv float %x, %y, !fpmath !0
  %b = fdiv float %x, %y
  ret float %b
}

define float @tgt(float %x, float %y) {
  %a = fdiv float %x, %y, !fpmath !0
  ret float %a
}

!0 = !{float 2.5}
