; The caller may go back from address 0 into the allocation of %p, but not from null.
; expect: unknown
; reason: null pointer

define ptr addrspace(1) @src(ptr addrspace(1) noundef %p) {
  ret ptr addrspace(1) %p
}

define ptr addrspace(1) @tgt(ptr addrspace(1) noundef %p) {
  %c = icmp eq ptr addrspace(1) %p, null
  %r = select i1 %c, ptr addrspace(1) null, ptr addrspace(1) %p
  ret ptr addrspace(1) %r
}
