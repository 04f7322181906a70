; Every trip stores to the same place.
; expect: unknown

define void @src(i32 %n, ptr %p) {
e:
  br label %l
l:
  %i = phi i32 [0,%e],[%j,%l]
  store i32 %i, ptr %p, !llvm.access.group !2
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %l, label %x
x:
  ret void
}

define void @tgt(i32 %n, ptr %p) {
e:
  br label %l
l:
  %i = phi i32 [0,%e],[%j,%l]
  store i32 %i, ptr %p, !llvm.access.group !2
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %l, label %x, !llvm.loop !0
x:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.parallel_accesses", !2}
!2 = distinct !{}
