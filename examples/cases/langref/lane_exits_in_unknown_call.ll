; ConvergentOperations, Dynamic Instances and Convergence Tokens: a lane that ends in the call has no instance of the
; later ballot, but takes part in the hoisted one.
; expect: refuted
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
declare i64 @llvm.amdgcn.ballot.i64(i1)
declare void @maybe_exit(i32) nounwind

define i64 @src(i32 %x) convergent {
  call void @maybe_exit(i32 %x)
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  ret i64 %b
}

define i64 @tgt(i32 %x) convergent {
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  call void @maybe_exit(i32 %x)
  ret i64 %b
}
