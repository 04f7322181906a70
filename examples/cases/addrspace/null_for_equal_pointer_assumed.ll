; Outside the default space, null is a pointer that is made from an integer.
; expect: proved
; flags: --assume integer-provenance

define ptr addrspace(1) @src(ptr addrspace(1) noundef %p) {
  ret ptr addrspace(1) %p
}

define ptr addrspace(1) @tgt(ptr addrspace(1) noundef %p) {
  %c = icmp eq ptr addrspace(1) %p, null
  %r = select i1 %c, ptr addrspace(1) null, ptr addrspace(1) %p
  ret ptr addrspace(1) %r
}
