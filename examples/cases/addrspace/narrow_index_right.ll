; No local allocation is so large that an offset within it overflows a 32-bit index.
; expect: proved

target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"

define i8 @src(ptr addrspace(3) noundef %row, i64 noundef %i) {
  %flat = addrspacecast ptr addrspace(3) %row to ptr
  %p = getelementptr inbounds i8, ptr %flat, i64 %i
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @tgt(ptr addrspace(3) noundef %row, i64 noundef %i) {
  %p = getelementptr inbounds i8, ptr addrspace(3) %row, i64 %i
  %v = load i8, ptr addrspace(3) %p
  ret i8 %v
}
