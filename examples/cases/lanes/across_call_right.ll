; A call between two ballots of one block leaves their lanes as they are, and the predicate may be written otherwise.
; expect: proved
; flags: --assume no-lane-exits

target triple = "amdgcn-amd-amdpal"

define i32 @src(i32 noundef %x) #0 {
  %small = icmp ult i32 %x, 4
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %small)
  call void @work()
  %quarter = udiv i32 %x, 4
  %triple = mul nuw i32 %quarter, 3
  %none = icmp eq i32 %triple, 0
  %b = call i32 @llvm.amdgcn.ballot.i32(i1 %none)
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @tgt(i32 noundef %x) #0 {
  %small = icmp ult i32 %x, 4
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %small)
  call void @work()
  %r = shl i32 %a, 1
  ret i32 %r
}

declare i32 @llvm.amdgcn.ballot.i32(i1)
declare void @work() nounwind

attributes #0 = { convergent nounwind "target-cpu"="gfx1030" }
