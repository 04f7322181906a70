; A nonzero ballot means that some lane voted true, not all. With p = true, false src returns false and tgt true.
; expect: refuted

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define i1 @src(i1 noundef %p) #0 {
entry:
  %m = call i32 @llvm.nvvm.activemask()
  %r = call i1 @llvm.nvvm.vote.all.sync(i32 %m, i1 %p)
  ret i1 %r
}

define i1 @tgt(i1 noundef %p) #0 {
entry:
  %m = call i32 @llvm.nvvm.activemask()
  %b = call i32 @llvm.nvvm.vote.ballot.sync(i32 %m, i1 %p)
  %r = icmp ne i32 %b, 0
  ret i1 %r
}

declare i1 @llvm.nvvm.vote.all.sync(i32, i1)
declare i32 @llvm.nvvm.activemask()
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)

attributes #0 = { convergent nounwind "target-cpu"="sm_60" "target-features"="+ptx63" }
