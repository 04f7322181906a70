@g = thread_local global i32 1, align 16

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"MaxTLSAlign", i32 64}
