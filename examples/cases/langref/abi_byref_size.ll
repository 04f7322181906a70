; LangRef Parameter Attributes, byref, and AMDGPUUsage Kernel Argument ABI: the type lays out the kernel arguments.
; llc-22 reads %o from offset 0x8 in place of 0x40.
; expect: refuted
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @src(ptr addrspace(4) byref([64 x i8]) %a, ptr addrspace(1) %o) {
  store i32 1, ptr addrspace(1) %o
  ret void
}

define amdgpu_kernel void @tgt(ptr addrspace(4) byref([8 x i8]) %a, ptr addrspace(1) %o) {
  store i32 1, ptr addrspace(1) %o
  ret void
}
