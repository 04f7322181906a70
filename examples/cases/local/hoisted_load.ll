; The load leaves a loop whose stores have another type, and which is sure to make it.
; expect: proved
; wrong: load i32, ptr %q, align 4 => load i32, ptr %q, align 8
; wrong: ptr %q, align 4, !tbaa !1 => ptr %q, align 4, !tbaa !3
; wrong: load i32, ptr %q => load volatile i32, ptr %q
define void @src(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %q, align 4, !tbaa !1
  %short = trunc i32 %v to i16
  %at = getelementptr i16, ptr %p, i64 %i
  store i16 %short, ptr %at, !tbaa !3
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt(ptr %p, ptr %q, i64 %n) {
entry:
  %v = load i32, ptr %q, align 4, !tbaa !1
  %short = trunc i32 %v to i16
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i16, ptr %p, i64 %i
  store i16 %short, ptr %at, !tbaa !3
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = !{!"root"}
!1 = !{!2, !2, i64 0}
!2 = !{!"int", !0, i64 0}
!3 = !{!4, !4, i64 0}
!4 = !{!"short", !0, i64 0}
