; No reassociation may cross the fence.
; expect: unsupported

define float @src(float %x, float %y) {
  %a = fadd fast float %x, 1.0
  %b = call float @llvm.arithmetic.fence.f32(float %a)
  %r = fadd fast float %b, 2.0
  ret float %r
}

define float @tgt(float %x, float %y) {
  %r = fadd fast float %x, 3.0
  ret float %r
}
