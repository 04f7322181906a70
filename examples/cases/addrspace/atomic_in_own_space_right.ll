; An atomic operation is the same event through a generic pointer and through the local one that it was cast from.
; expect: proved

target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"

define i32 @src(ptr addrspace(3) noundef %counter) {
  %flat = addrspacecast ptr addrspace(3) %counter to ptr
  %old = atomicrmw add ptr %flat, i32 1 monotonic
  ret i32 %old
}

define i32 @tgt(ptr addrspace(3) noundef %counter) {
  %old = atomicrmw add ptr addrspace(3) %counter, i32 1 monotonic
  ret i32 %old
}
