; The same bytes need not have the same number.
; expect: unknown
define i8 @src(ptr addrspace(9) %p) {
  %c = addrspacecast ptr addrspace(9) %p to ptr
  store i8 0, ptr %c
  %i = ptrtoint ptr %c to i8
  ret i8 %i
}

define i8 @tgt(ptr addrspace(9) %p) {
  %c = addrspacecast ptr addrspace(9) %p to ptr
  store i8 0, ptr %c
  %i = ptrtoint ptr addrspace(9) %p to i8
  ret i8 %i
}
