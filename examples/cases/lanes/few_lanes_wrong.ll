; No two lanes can count to three, so a proof must not give a ballot its meaning on two lanes only.
; expect: refuted

target triple = "amdgcn-amd-amdpal"

define i1 @src(i1 noundef %p) #0 {
  %mask = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  %count = call i32 @llvm.ctpop.i32(i32 %mask)
  %few = icmp ule i32 %count, 2
  ret i1 %few
}

define i1 @tgt(i1 noundef %p) #0 {
  ret i1 true
}

declare i32 @llvm.amdgcn.ballot.i32(i1)
declare i32 @llvm.ctpop.i32(i32)

attributes #0 = { convergent nounwind "target-cpu"="gfx1030" }
