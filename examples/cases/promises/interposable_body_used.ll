; The dynamic linker may put another definition in place of @w.
; expect: refuted

define i32 @src() {
  %v = call i32 @w()
  ret i32 %v
}

define i32 @tgt() {
  ret i32 1
}

define i32 @w() {
  ret i32 1
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
