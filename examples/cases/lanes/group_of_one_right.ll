; Right. The group has one lane.
; expect: unknown
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define i32 @src(i32 noundef %x) convergent "amdgpu-flat-work-group-size"="1,1" "target-cpu"="gfx900" {
  %a = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  ret i32 %a
}

define i32 @tgt(i32 noundef %x) convergent "amdgpu-flat-work-group-size"="1,1" "target-cpu"="gfx900" {
  ret i32 %x
}
