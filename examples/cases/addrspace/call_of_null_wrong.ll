; A function may lie at address 0 of another space.
; expect: unknown
; reason: call of null

define i1 @src(ptr addrspace(1) %p) {
  call addrspace(1) void %p()
  %c = icmp eq ptr addrspace(1) %p, null
  ret i1 %c
}

define i1 @tgt(ptr addrspace(1) %p) {
  call addrspace(1) void %p()
  %c = icmp eq ptr addrspace(1) %p, null
  ret i1 false
}
