; expect: proved
; flags: --assume integer-provenance
; passes: infer-address-spaces
; The integer may be the address of another allocation than the one that `%p` is based on.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) noundef %p) {
  %n = ptrtoint ptr addrspace(1) %p to i64
  %q = inttoptr i64 %n to ptr
  store i8 1, ptr %q
  ret void
}
