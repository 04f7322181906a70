; Wrong. Lanes that are killed take no part in the source's ballot.
; expect: unsupported
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
declare void @llvm.amdgcn.kill(i1) nocallback nofree nounwind

define amdgpu_ps i64 @src(i1 noundef %c) convergent "target-cpu"="gfx900" {
  call void @llvm.amdgcn.kill(i1 %c)
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  ret i64 %b
}

define amdgpu_ps i64 @tgt(i1 noundef %c) convergent "target-cpu"="gfx900" {
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  call void @llvm.amdgcn.kill(i1 %c)
  ret i64 %b
}
