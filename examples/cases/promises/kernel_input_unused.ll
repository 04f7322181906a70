; Nothing here needs the number of the work item.
; expect: proved
target triple = "amdgcn-amd-amdhsa"

define i32 @src(ptr addrspace(1) %p) {
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}

define i32 @tgt(ptr addrspace(1) %p) "amdgpu-no-workitem-id-y" "uniform-work-group-size"="false" {
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}
