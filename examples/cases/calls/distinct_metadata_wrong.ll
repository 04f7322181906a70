; Wrong. The two nodes name two types.
; expect: unknown
define i1 @src(ptr %p) {
  %r = call i1 @llvm.type.test(ptr %p, metadata !0)
  ret i1 %r
}

define i1 @tgt(ptr %p) {
  %r = call i1 @llvm.type.test(ptr %p, metadata !1)
  ret i1 %r
}

!0 = distinct !{}
!1 = distinct !{}
