; A loop without effects that must end is left out.
; expect: proved
; wrong: ret i32 %x => ret i32 0
; wrong in src: , !llvm.loop !0 => , !prof !2
define i32 @src(ptr %p, i32 %x) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %at
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret i32 %x
}

define i32 @tgt(ptr %p, i32 %x) {
  ret i32 %x
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = !{!"branch_weights", i32 1, i32 1}
