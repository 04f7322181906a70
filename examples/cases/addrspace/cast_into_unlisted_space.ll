; LangRef 'addrspacecast .. to' Instruction: the result need not be dereferenceable, and an unsupported cast gives
; poison, so the target's load may be undefined.
; expect: refuted
define i32 @src(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %c = addrspacecast ptr %p to ptr addrspace(9)
  %v = load i32, ptr addrspace(9) %c
  ret i32 %v
}
