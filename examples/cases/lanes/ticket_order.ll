; expect: unknown
; reason: the order of the lanes' atomic accesses
; The source gives each lane a ticket of its own, and the target gives all of them the first lane's.
target triple = "amdgcn-amd-amdhsa"

define i32 @src(ptr addrspace(1) inreg noundef %p) convergent "target-features"="+wavefrontsize32" {
  %ticket = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  ret i32 %ticket
}

define i32 @tgt(ptr addrspace(1) inreg noundef %p) convergent "target-features"="+wavefrontsize32" {
  %ticket = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %ticket)
  ret i32 %first
}
