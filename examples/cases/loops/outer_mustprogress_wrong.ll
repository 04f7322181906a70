; Wrong. The outer loop never ends if the inner one does not.
; expect: refuted
define void @src(i1 noundef %c) {
e:
  br label %o
o:
  %i = phi i8 [0, %e], [%i1, %la]
  br label %in
in:
  br i1 %c, label %in, label %la
la:
  %i1 = add i8 %i, 1
  %d = icmp ult i8 %i1, 100
  br i1 %d, label %o, label %x
x:
  ret void
}

define void @tgt(i1 noundef %c) {
e:
  br label %o
o:
  %i = phi i8 [0, %e], [%i1, %la]
  br label %in
in:
  br i1 %c, label %in, label %la
la:
  %i1 = add i8 %i, 1
  %d = icmp ult i8 %i1, 100
  br i1 %d, label %o, label %x, !llvm.loop !0
x:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
