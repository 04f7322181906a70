; The outer loop never comes round, and yet its mark binds the inner one.
; expect: refuted

define void @src(i1 noundef %c) {
entry:
  br label %inner
inner:
  br i1 %c, label %inner, label %exit
exit:
  ret void
}

define void @tgt(i1 noundef %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %c, label %inner, label %latch
latch:
  br i1 false, label %outer, label %exit, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
