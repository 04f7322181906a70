; The result differs, whatever fast-math means.
; expect: refuted

define i32 @src(i32 %x, ptr %p) {
  %third = fdiv fast float 1.0, 3.0
  %sum = fadd fast float %third, 1000.0
  %sine = call float @llvm.sin.f32(float %sum)
  store float %sine, ptr %p
  %r = add i32 %x, 1
  ret i32 %r
}

define i32 @tgt(i32 %x, ptr %p) {
  %third = fdiv fast float 1.0, 3.0
  %sum = fadd fast float %third, 1000.0
  %sine = call float @llvm.sin.f32(float %sum)
  store float %sine, ptr %p
  %r = add i32 %x, 2
  ret i32 %r
}
