; PTX ISA, vote.sync: on sm_70 it waits for every non-exited lane of the mask, also at another vote.sync, so the source
; gives all lanes. activemask need not.
; expect: unknown
target triple = "nvptx64-nvidia-cuda"
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)
declare i32 @llvm.nvvm.activemask()

define i32 @src(i1 noundef %c) convergent "target-cpu"="sm_70" {
  br i1 %c, label %t, label %e
t:
  %a = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  ret i32 %a
e:
  %b = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  ret i32 %b
}

define i32 @tgt(i1 noundef %c) convergent "target-cpu"="sm_70" {
  br i1 %c, label %t, label %e
t:
  %a = call i32 @llvm.nvvm.activemask()
  ret i32 %a
e:
  %b = call i32 @llvm.nvvm.activemask()
  ret i32 %b
}
