; Right. Only the address bits of a pointer are compared.
; expect: proved
target datalayout = "p:64:64:64:32"

define i1 @src(ptr noundef %p, ptr noundef %q) {
  %a = ptrtoaddr ptr %p to i32
  %b = ptrtoaddr ptr %q to i32
  %r = icmp eq i32 %a, %b
  ret i1 %r
}

define i1 @tgt(ptr noundef %p, ptr noundef %q) {
  %r = icmp eq ptr %p, %q
  ret i1 %r
}
