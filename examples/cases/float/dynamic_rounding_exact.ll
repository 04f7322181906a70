; An exact sum is the same in every mode and raises nothing.
; expect: proved

define float @src() strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float 1.0, float 2.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret float %r
}

define float @tgt() strictfp {
  ret float 3.0
}
