; expect: refuted
; flags: --assume llvm
; passes: loop-vectorize
; In the source a later match overwrites poison. The target freezes the `or` of all lanes too late.
@bytes = constant [4 x i8] [i8 -1, i8 0, i8 0, i8 4]
define i8 @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %found = phi i8 [ 0, %entry ], [ %r, %loop ]
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  %byte = load i8, ptr %p
  %sum = add nuw i8 %byte, 1
  %matches = icmp eq i8 %sum, 5
  %r = select i1 %matches, i8 1, i8 %found
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret i8 %r
}
!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
!2 = !{!"llvm.loop.vectorize.enable", i1 true}
