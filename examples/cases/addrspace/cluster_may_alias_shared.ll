; A block's shared memory is part of its cluster's.
; expect: refuted
target triple = "nvptx64-nvidia-cuda"

define i32 @src(ptr addrspace(7) %c, ptr addrspace(3) %s) {
  store i32 1, ptr addrspace(7) %c
  store i32 2, ptr addrspace(3) %s
  %v = load i32, ptr addrspace(7) %c
  ret i32 %v
}

define i32 @tgt(ptr addrspace(7) %c, ptr addrspace(3) %s) {
  store i32 1, ptr addrspace(7) %c
  store i32 2, ptr addrspace(3) %s
  ret i32 1
}
