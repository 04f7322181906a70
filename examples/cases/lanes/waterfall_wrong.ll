; A waterfall loop ends although each lane's own state repeats. The ballot cannot leave it for the exit block.
; expect: refuted

target triple = "amdgcn-amd-amdpal"

define i32 @src(i32 noundef %x) mustprogress #0 {
entry:
  br label %loop
loop:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %mine = icmp eq i32 %first, %x
  %peers = call i32 @llvm.amdgcn.ballot.i32(i1 %mine)
  br i1 %mine, label %exit, label %loop
exit:
  ret i32 %peers
}

define i32 @tgt(i32 noundef %x) mustprogress #0 {
  %peers = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  ret i32 %peers
}

declare i32 @llvm.amdgcn.ballot.i32(i1)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)

attributes #0 = { convergent nounwind "target-cpu"="gfx1030" }
