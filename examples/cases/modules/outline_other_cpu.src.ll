; The addition may become an instruction that the caller's processor lacks.
; expect: unsupported
; reason: only one of the two

define float @f(float %x) "target-cpu"="x86-64" {
  %r = fadd float %x, %x
  ret float %r
}
