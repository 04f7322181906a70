; LangRef 'llvm.loop.parallel_accesses' Metadata: the store joins the listed group, which declares a loop with a carried
; dependence on *%p parallel.
; expect: unknown
define void @src(ptr %p) {
e:
  br label %l
l:
  %i = phi i32 [0, %e], [%n, %l]
  %v = load i32, ptr %p, !llvm.access.group !1
  %w = add i32 %v, 1
  store i32 %w, ptr %p, !llvm.access.group !2
  %n = add i32 %i, 1
  %c = icmp ult i32 %n, 4
  br i1 %c, label %l, label %x, !llvm.loop !3
x:
  ret void
}

define void @tgt(ptr %p) {
e:
  br label %l
l:
  %i = phi i32 [0, %e], [%n, %l]
  %v = load i32, ptr %p, !llvm.access.group !1
  %w = add i32 %v, 1
  store i32 %w, ptr %p, !llvm.access.group !1
  %n = add i32 %i, 1
  %c = icmp ult i32 %n, 4
  br i1 %c, label %l, label %x, !llvm.loop !3
x:
  ret void
}

!1 = distinct !{}
!2 = distinct !{}
!3 = distinct !{!3, !4}
!4 = !{!"llvm.loop.parallel_accesses", !1}
