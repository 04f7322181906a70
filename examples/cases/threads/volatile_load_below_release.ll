; expect: refuted
; A thread that acquires the flag may write the word, which the target has yet to read. The flag is in local memory.
target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p5:32:32-i64:64-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define i32 @src(ptr addrspace(1) %word, ptr addrspace(3) %flag) {
  %v = load volatile i32, ptr addrspace(1) %word
  fence release
  store atomic i32 1, ptr addrspace(3) %flag monotonic, align 4
  ret i32 %v
}

define i32 @tgt(ptr addrspace(1) %word, ptr addrspace(3) %flag) {
  fence release
  %v = load volatile i32, ptr addrspace(1) %word
  store atomic i32 1, ptr addrspace(3) %flag monotonic, align 4
  ret i32 %v
}
