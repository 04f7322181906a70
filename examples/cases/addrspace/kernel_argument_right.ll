; A host can name only global memory, so a kernel's generic pointer may be cast to it.
; expect: proved

target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @src(ptr noundef %out, i32 noundef %v) {
  store i32 %v, ptr %out
  ret void
}

define amdgpu_kernel void @tgt(ptr noundef %out, i32 noundef %v) {
  %global = addrspacecast ptr %out to ptr addrspace(1)
  store i32 %v, ptr addrspace(1) %global
  ret void
}
