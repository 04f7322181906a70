; The trip count is an inreg shader argument, so all lanes leave in one iteration and the loop token names the same
; lanes as the entry token.
; expect: proved

target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps i32 @src(i32 inreg noundef %x) #0 {
entry:
  %e = call token @llvm.experimental.convergence.entry()
  %n = and i32 %x, 3
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %h = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %e) ]
  %next = add i32 %i, 1
  %stop = icmp eq i32 %i, %n
  br i1 %stop, label %exit, label %loop

exit:
  %m = call i32 @llvm.amdgcn.ballot.i32(i1 true) [ "convergencectrl"(token %h) ]
  ret i32 %m
}

define amdgpu_ps i32 @tgt(i32 inreg noundef %x) #0 {
entry:
  %e = call token @llvm.experimental.convergence.entry()
  %n = and i32 %x, 3
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %h = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %e) ]
  %next = add i32 %i, 1
  %stop = icmp eq i32 %i, %n
  br i1 %stop, label %exit, label %loop

exit:
  %m = call i32 @llvm.amdgcn.ballot.i32(i1 true) [ "convergencectrl"(token %e) ]
  ret i32 %m
}

declare i32 @llvm.amdgcn.ballot.i32(i1)
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()

attributes #0 = { convergent nounwind "target-cpu"="gfx1030" "target-features"="+wavefrontsize32" }
