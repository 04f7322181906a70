; It fixes the width of `wchar_t`.
; expect: unsupported
; reason: wchar_size
define void @f() {
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 4}
