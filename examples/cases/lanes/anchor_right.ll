; Both ballots use the same anchor token and are reached by all its lanes, so they agree whichever group the anchor
; picks.
; expect: proved

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define i32 @src(i1 noundef %c, i1 noundef %p) #0 {
entry:
  %t = call token @llvm.experimental.convergence.anchor()
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %t) ]
  br i1 %c, label %then, label %join

then:
  %d = lshr i32 %a, 1
  br label %join

join:
  %v = phi i32 [ %d, %then ], [ 0, %entry ]
  %b = call i32 @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %t) ]
  %r = add i32 %v, %b
  ret i32 %r
}

define i32 @tgt(i1 noundef %c, i1 noundef %p) #0 {
entry:
  %t = call token @llvm.experimental.convergence.anchor()
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %t) ]
  %d = lshr i32 %a, 1
  %v = select i1 %c, i32 %d, i32 0
  %r = add i32 %v, %a
  ret i32 %r
}

declare i32 @llvm.amdgcn.ballot.i32(i1)
declare token @llvm.experimental.convergence.anchor()

attributes #0 = { convergent nounwind "target-cpu"="gfx1030" "target-features"="+wavefrontsize32" }
