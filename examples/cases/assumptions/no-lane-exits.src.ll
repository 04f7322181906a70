; expect: proved
; flags: --assume no-lane-exits
; passes: early-cse
; The two ballots are merged, although a lane may exit between them.
target triple = "amdgcn-amd-amdhsa"
declare void @may_exit(i32) nounwind
define i64 @f(i32 noundef %x) convergent {
  %before = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  call void @may_exit(i32 %x)
  %after = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %gone = sub i64 %before, %after
  ret i64 %gone
}
