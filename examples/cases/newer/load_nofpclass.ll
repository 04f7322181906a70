; With mask 3 a loaded NaN is poison, so the test for NaN may be false.
; expect: proved
define i1 @src(ptr noundef %p) {
  %v = load float, ptr %p, align 4, !nofpclass !0
  %r = fcmp uno float %v, 0.000000e+00
  ret i1 %r
}

define i1 @tgt(ptr noundef %p) {
  ret i1 false
}

!0 = !{i32 3}
