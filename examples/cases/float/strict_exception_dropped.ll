; The quotient is not used, but computing it raises the inexact exception.
; expect: unknown
; reason: floating-point exception

define void @src() strictfp {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.tonearest", metadata !"fpexcept.strict")
  ret void
}

define void @tgt() strictfp {
  ret void
}
