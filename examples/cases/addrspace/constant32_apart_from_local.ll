; AMDGPU's space 6 is global memory.
; expect: proved
target datalayout = "e-p:64:64-p3:32:32-p5:32:32-p6:32:32-A5"
target triple = "amdgcn-amd-amdhsa"

define i32 @src(ptr addrspace(6) %c, ptr addrspace(3) %s) {
  %a = load i32, ptr addrspace(6) %c
  store i32 2, ptr addrspace(3) %s
  ret i32 %a
}

define i32 @tgt(ptr addrspace(6) %c, ptr addrspace(3) %s) {
  store i32 2, ptr addrspace(3) %s
  %a = load i32, ptr addrspace(6) %c
  ret i32 %a
}
