; Another `@b` may take the place of this one.
; expect: refuted
@a = private unnamed_addr constant i32 7
@b = constant i32 7
define ptr @f() {
  ret ptr @a
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
