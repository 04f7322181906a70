; Wrong. The other fence is now the weak one.
; expect: unknown
define void @src() {
  fence release, !mmra !0
  call void @f()
  fence release
  ret void
}

define void @tgt() {
  fence release
  call void @f()
  fence release, !mmra !0
  ret void
}

declare void @f()
!0 = !{!"amdgpu-synchronize-as", !"local"}
