; [early] With two active lanes the source returns 2 and the target 1. Atomic updates of one address by several lanes
; are no race.
; expect: refuted
target triple = "amdgcn-amd-amdhsa"
define i32 @src(ptr addrspace(1) inreg noundef %p) #0 {
  %o = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  %m = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %c = call i32 @llvm.ctpop.i32(i32 %m)
  ret i32 %c
}
define i32 @tgt(ptr addrspace(1) inreg noundef %p) #0 {
  %o = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  %m = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  ret i32 1
}
attributes #0 = { convergent "target-features"="+wavefrontsize32" }
