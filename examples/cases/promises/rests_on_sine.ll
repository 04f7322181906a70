; Only a sine above 1 would tell the two apart.
; expect: unknown
; reason: math library

define i1 @src(float %a) {
  %sine = call float @llvm.sin.f32(float %a)
  %is.large = fcmp ogt float %sine, 2.0
  ret i1 false
}

define i1 @tgt(float %a) {
  %sine = call float @llvm.sin.f32(float %a)
  %is.large = fcmp ogt float %sine, 2.0
  ret i1 %is.large
}
