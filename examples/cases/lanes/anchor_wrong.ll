; tgt recomputes the ballot under a divergent branch, where only part of the anchored group takes part. src always
; returns 0 for a lane with c true; tgt returns 2 when lanes 0 and 1 share the anchor, both have p true and only lane
; 0 has c true.
; expect: refuted

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define i32 @src(i1 noundef %c, i1 noundef %p) #0 {
entry:
  %t = call token @llvm.experimental.convergence.anchor()
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %t) ]
  br i1 %c, label %then, label %join

then:
  %d = sub i32 %a, %a
  br label %join

join:
  %r = phi i32 [ %d, %then ], [ %a, %entry ]
  ret i32 %r
}

define i32 @tgt(i1 noundef %c, i1 noundef %p) #0 {
entry:
  %t = call token @llvm.experimental.convergence.anchor()
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %t) ]
  br i1 %c, label %then, label %join

then:
  %b = call i32 @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %t) ]
  %d = sub i32 %a, %b
  br label %join

join:
  %r = phi i32 [ %d, %then ], [ %a, %entry ]
  ret i32 %r
}

declare i32 @llvm.amdgcn.ballot.i32(i1)
declare token @llvm.experimental.convergence.anchor()

attributes #0 = { convergent nounwind "target-cpu"="gfx1030" "target-features"="+wavefrontsize32" }
