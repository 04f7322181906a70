; The branch depends on `%f` through a sum, so the source never passes false and then true.
; expect: refuted

declare void @e()
declare void @use(i1, i1)

define void @src(i1 %x, i1 %y) {
  %f = freeze i1 poison
  %u = uitofp i1 %f to float
  %h = fadd float %u, 1.0
  %c = fcmp ogt float %h, 1.5
  br i1 %c, label %a, label %b
a:
  %g = freeze i1 %y
  call void @e()
  call void @use(i1 %f, i1 %g)
  ret void
b:
  %k = freeze i1 %x
  call void @e()
  call void @use(i1 %k, i1 %f)
  ret void
}

define void @tgt(i1 %x, i1 %y) {
  call void @e()
  %s = freeze i1 %x
  %t = freeze i1 %y
  call void @use(i1 %s, i1 %t)
  ret void
}
