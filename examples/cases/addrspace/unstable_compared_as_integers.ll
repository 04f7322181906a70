; The bits may change between the two casts.
; expect: refuted
target datalayout = "e-ni:1"

define i1 @src(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q) {
  %c = icmp eq ptr addrspace(1) %p, %q
  ret i1 %c
}

define i1 @tgt(ptr addrspace(1) noundef %p, ptr addrspace(1) noundef %q) {
  %i = ptrtoint ptr addrspace(1) %p to i64
  %j = ptrtoint ptr addrspace(1) %q to i64
  %c = icmp eq i64 %i, %j
  ret i1 %c
}
