; expect: refuted
; The two agree for up to eight lanes.
target triple = "amdgcn-amd-amdhsa"

define i32 @src() convergent "target-features"="+wavefrontsize32" {
  %mask = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %count = call i32 @llvm.ctpop.i32(i32 %mask)
  ret i32 %count
}

define i32 @tgt() convergent "target-features"="+wavefrontsize32" {
  %mask = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %count = call i32 @llvm.ctpop.i32(i32 %mask)
  %capped = call i32 @llvm.umin.i32(i32 %count, i32 8)
  ret i32 %capped
}
