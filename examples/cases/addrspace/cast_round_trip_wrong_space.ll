; LangRef 'addrspacecast .. to' Instruction: a cast is reversible only if its result is dereferenceable, and %p need not
; point to shared memory.
; expect: refuted
target triple = "nvptx64-nvidia-cuda"

define i64 @src(ptr %p) {
  %i = ptrtoint ptr %p to i64
  ret i64 %i
}

define i64 @tgt(ptr %p) {
  %c = addrspacecast ptr %p to ptr addrspace(3)
  %d = addrspacecast ptr addrspace(3) %c to ptr
  %i = ptrtoint ptr %d to i64
  ret i64 %i
}
