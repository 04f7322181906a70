; The second shuffle exchanges at distance 1 instead of 2. Four lanes with v = 1, 0, 0, 0 all return 1 in src but 2,
; 2, 0, 0 in tgt.
; expect: refuted

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define dso_local i32 @k(i32 noundef %v) #0 {
entry:
  br label %for.cond

for.cond:                                         ; preds = %for.inc, %entry
  %v.addr.0 = phi i32 [ %v, %entry ], [ %add, %for.inc ]
  %d.0 = phi i32 [ 1, %entry ], [ %mul, %for.inc ]
  %cmp = icmp slt i32 %d.0, 4
  br i1 %cmp, label %for.body, label %for.end

for.body:                                         ; preds = %for.cond
  %0 = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 15, i32 %v.addr.0, i32 %d.0, i32 31)
  %add = add i32 %v.addr.0, %0
  br label %for.inc

for.inc:                                          ; preds = %for.body
  %mul = mul nsw i32 %d.0, 2
  br label %for.cond

for.end:                                          ; preds = %for.cond
  ret i32 %v.addr.0
}

declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32) #1

attributes #0 = { convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_60" "target-features"="+ptx42,+ptx63,+sm_60" }
attributes #1 = { convergent nocallback nounwind memory(inaccessiblemem: readwrite) }
