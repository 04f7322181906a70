; expect: unknown
; reason: a race between lanes
; Every run of two lanes races, and the two sides differ in each. That is no `bounded`.
target triple = "amdgcn-amd-amdhsa"

define i32 @src(ptr addrspace(1) inreg noundef %p) convergent "target-features"="+wavefrontsize32" {
  store i32 1, ptr addrspace(1) %p
  %mask = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %count = call i32 @llvm.ctpop.i32(i32 %mask)
  ret i32 %count
}

define i32 @tgt(ptr addrspace(1) inreg noundef %p) convergent "target-features"="+wavefrontsize32" {
  store i32 1, ptr addrspace(1) %p
  ret i32 1
}
