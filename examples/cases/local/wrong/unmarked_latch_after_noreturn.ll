; A latch without the mark frees the loop of it, even if no run takes that latch.
; expect: refuted

declare void @f() noreturn nounwind

define void @src(i1 noundef %c) {
entry:
  br label %h
h:
  br i1 %c, label %h, label %b, !llvm.loop !0
b:
  call void @f()
  br label %h
}

define void @tgt(i1 noundef %c) {
  call void @f()
  unreachable
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
