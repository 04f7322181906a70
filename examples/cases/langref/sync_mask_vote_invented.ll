; PTX ISA, vote.sync: the invented vote waits for lanes that wait at the barrier, so the target deadlocks where %c
; diverges.
; expect: unknown
target triple = "nvptx64-nvidia-cuda"
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)
declare i32 @llvm.nvvm.activemask()
declare void @llvm.nvvm.barrier.cta.sync.all(i32)

define void @src(i1 noundef %c) convergent "target-cpu"="sm_70" {
  br i1 %c, label %t, label %e
t:
  br label %e
e:
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
}

define void @tgt(i1 noundef %c) convergent "target-cpu"="sm_70" {
  br i1 %c, label %t, label %e
t:
  %a = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  br label %e
e:
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
}
