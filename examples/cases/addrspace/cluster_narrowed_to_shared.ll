; The pointer may name another block's memory.
; expect: unknown
; reason: another block
target triple = "nvptx64-nvidia-cuda"

define i32 @src(ptr addrspace(7) %c) {
  %v = load i32, ptr addrspace(7) %c
  ret i32 %v
}

define i32 @tgt(ptr addrspace(7) %c) {
  %s = addrspacecast ptr addrspace(7) %c to ptr addrspace(3)
  %v = load i32, ptr addrspace(3) %s
  ret i32 %v
}
