; Constant memory must not change, but the function has just written it.
; expect: unknown

define i32 @src(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}

define i32 @tgt(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  %q = addrspacecast ptr addrspace(1) %p to ptr addrspace(4)
  %v = load i32, ptr addrspace(4) %q
  ret i32 %v
}

target triple = "amdgcn-amd-amdhsa"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-A5-G1"
