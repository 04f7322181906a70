; LangRef 'addrspacecast .. to' Instruction: the cast may be a complex value modification, so it need not keep the low 8
; bits.
; expect: refuted
define i8 @src(ptr addrspace(9) %p) {
  %c = addrspacecast ptr addrspace(9) %p to ptr
  %i = ptrtoint ptr %c to i8
  ret i8 %i
}

define i8 @tgt(ptr addrspace(9) %p) {
  %i = ptrtoint ptr addrspace(9) %p to i8
  ret i8 %i
}
