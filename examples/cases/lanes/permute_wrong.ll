; ds.bpermute takes a byte address, so the unscaled lane number selects lane id / 4. With x = 7, 9 lane 1 returns 7
; in src and 9 in tgt.
; expect: refuted

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define i32 @src(i32 noundef %x) #0 {
entry:
  %lo = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %id = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lo)
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %id, i32 %x)
  ret i32 %r
}

define i32 @tgt(i32 noundef %x) #0 {
entry:
  ret i32 %x
}

declare i32 @llvm.amdgcn.ds.bpermute(i32, i32)
declare i32 @llvm.amdgcn.mbcnt.hi(i32, i32)
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)

attributes #0 = { convergent nounwind "target-cpu"="gfx900" "target-features"="+wavefrontsize64" }
