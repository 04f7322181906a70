; A result that can be accessed names the same bytes.
; expect: proved
define i32 @src(ptr %p) {
  %c = addrspacecast ptr %p to ptr addrspace(9)
  %v = load i32, ptr addrspace(9) %c
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
