; A cycle with two ways in. The target may not promise that it ends.
; expect: proved
; wrong: shl i32 %a, 1 => shl i32 %a, 2
; wrong: label %left, label %done => label %left, label %done, !llvm.loop !0
define i32 @src(i32 %x, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = phi i32 [ %x, %entry ], [ %b, %right ]
  %twice = mul i32 %a, 2
  br label %right
right:
  %b = phi i32 [ 1, %entry ], [ %twice, %left ]
  %more = icmp ult i32 %b, 100
  br i1 %more, label %left, label %done
done:
  ret i32 %b
}

define i32 @tgt(i32 %x, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = phi i32 [ %x, %entry ], [ %b, %right ]
  %twice = shl i32 %a, 1
  br label %right
right:
  %b = phi i32 [ 1, %entry ], [ %twice, %left ]
  %more = icmp ult i32 %b, 100
  br i1 %more, label %left, label %done
done:
  %last = phi i32 [ %b, %right ]
  ret i32 %last
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
