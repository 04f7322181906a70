; Any other function may be given local or private memory.
; expect: refuted

target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"

define void @src(ptr noundef %out, i32 noundef %v) {
  store i32 %v, ptr %out
  ret void
}

define void @tgt(ptr noundef %out, i32 noundef %v) {
  %global = addrspacecast ptr %out to ptr addrspace(1)
  store i32 %v, ptr addrspace(1) %global
  ret void
}
