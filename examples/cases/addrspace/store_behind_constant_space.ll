; expect: unknown
; reason: cast out of constant memory
; The source writes constant memory too, unless the pointer only passed through that space.
target triple = "amdgcn-amd-amdhsa"
define void @src(ptr addrspace(4) %p) {
  %generic = addrspacecast ptr addrspace(4) %p to ptr
  store i8 1, ptr %generic
  ret void
}
define void @tgt(ptr addrspace(4) %p) {
  store i8 1, ptr addrspace(4) %p
  ret void
}
