; Right. The function's attribute says what the flag does.
; expect: unknown
define float @src(i1 noundef %c, float %x, float %y) "no-signed-zeros-fp-math"="true" {
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @tgt(i1 noundef %c, float %x, float %y) "no-signed-zeros-fp-math"="true" {
  %r = select nsz i1 %c, float %x, float %y
  ret float %r
}
