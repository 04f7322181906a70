; The outer loop never comes round, and yet its mark binds the inner one.
; expect: refuted

declare void @f() noreturn nounwind

define void @src(i1 noundef %c) {
entry:
  br label %inner
inner:
  br i1 %c, label %inner, label %exit
exit:
  call void @f()
  unreachable
}

define void @tgt(i1 noundef %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %c, label %inner, label %latch
latch:
  call void @f()
  br label %outer, !llvm.loop !0
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
