; Right. The loop around the call must make progress already.
; expect: unknown
define void @h(i1 %c) {
e:
  br label %in
in:
  br i1 %c, label %in, label %x
x:
  ret void
}

define void @src(i1 noundef %c, i8 noundef %n) {
e:
  br label %o
o:
  %i = phi i8 [0, %e], [%j, %o]
  call void @h(i1 %c)
  %j = add i8 %i, 1
  %d = icmp ult i8 %j, %n
  br i1 %d, label %o, label %x, !llvm.loop !0
x:
  ret void
}

define void @tgt(i1 noundef %c, i8 noundef %n) {
e:
  br label %o
o:
  %i = phi i8 [0, %e], [%j, %la]
  br label %in
in:
  br i1 %c, label %in, label %la
la:
  %j = add i8 %i, 1
  %d = icmp ult i8 %j, %n
  br i1 %d, label %o, label %x, !llvm.loop !0
x:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
