@b = constant i32 7
define ptr @f() {
  ret ptr @b
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
