; A latch without the mark frees the loop of it, even if no run takes that latch.
; expect: refuted

define void @src(i1 noundef %c) {
entry:
  br label %h
h:
  br i1 %c, label %h, label %b, !llvm.loop !0
b:
  br i1 false, label %h, label %exit
exit:
  ret void
}

define void @tgt(i1 noundef %c) {
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
