; NVPTXUsage Address Spaces: 7 is shared cluster memory, which a pointer to global memory does not lie in, so the
; target's load is undefined.
; expect: refuted
target triple = "nvptx64-nvidia-cuda"

define i32 @src(ptr addrspace(1) %g) {
  %p = addrspacecast ptr addrspace(1) %g to ptr
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr addrspace(1) %g) {
  %p = addrspacecast ptr addrspace(1) %g to ptr
  %c = addrspacecast ptr %p to ptr addrspace(7)
  %v = load i32, ptr addrspace(7) %c
  ret i32 %v
}
