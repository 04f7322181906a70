; One private address names other bytes in each lane, so what is loaded from it is not uniform.
; expect: refuted

target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdpal"

define amdgpu_gfx i32 @src(ptr addrspace(5) inreg noundef %p) #0 {
  %v = load i32, ptr addrspace(5) %p
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v)
  ret i32 %first
}

define amdgpu_gfx i32 @tgt(ptr addrspace(5) inreg noundef %p) #0 {
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
}

declare i32 @llvm.amdgcn.readfirstlane.i32(i32)

attributes #0 = { convergent nounwind "target-cpu"="gfx1030" }
