; Outside address space 0 a global may have the address 0.
; expect: refuted

define i1 @src() {
  %c = icmp eq ptr addrspace(1) @Z, null
  ret i1 %c
}

define i1 @tgt() {
  ret i1 false
}

@Z = external addrspace(1) global i8
