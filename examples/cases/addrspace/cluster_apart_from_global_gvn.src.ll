; NVPTXUsage Address Spaces: shared cluster (7) and global (1) are different memories. opt-22 -passes=gvn makes this
; rewrite.
; expect: proved
target triple = "nvptx64-nvidia-cuda"

define i32 @f(ptr addrspace(7) %c, ptr addrspace(1) %g) {
  store i32 1, ptr addrspace(7) %c
  store i32 2, ptr addrspace(1) %g
  %b = load i32, ptr addrspace(7) %c
  ret i32 %b
}
