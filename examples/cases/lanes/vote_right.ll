; All lanes vote true exactly when no lane votes false.
; expect: proved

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
  %n = xor i1 %p, true
  %a = call i1 @llvm.nvvm.vote.any.sync(i32 %m, i1 %n)
  %r = xor i1 %a, true
  ret i1 %r
}

declare i1 @llvm.nvvm.vote.all.sync(i32, i1)
declare i1 @llvm.nvvm.vote.any.sync(i32, i1)
declare i32 @llvm.nvvm.activemask()

attributes #0 = { convergent nounwind "target-cpu"="sm_60" "target-features"="+ptx63" }
