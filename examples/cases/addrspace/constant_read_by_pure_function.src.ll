; `function-attrs` counts no read of a constant address space, or with an immutable type.
; expect: unknown

target datalayout = "e-p:64:64-p3:32:32-p5:32:32-p6:32:32-A5"
target triple = "amdgcn-amd-amdhsa"

declare i32 @peek(ptr addrspace(4)) nounwind willreturn memory(argmem: read)

define i32 @loads(ptr addrspace(4) %c) #0 {
  %a = load i32, ptr addrspace(4) %c
  ret i32 %a
}

define i32 @calls(ptr addrspace(4) %c) #0 {
  %a = call i32 @peek(ptr addrspace(4) %c)
  ret i32 %a
}

define i32 @typed(ptr %p) #0 {
  %a = load i32, ptr %p, !tbaa !2
  ret i32 %a
}

attributes #0 = { nounwind }

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!1, !1, i64 0, i64 1}
