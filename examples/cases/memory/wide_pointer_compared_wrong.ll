; Wrong. Only the address bits of a pointer are compared.
; expect: unknown
target datalayout = "p:64:64:64:32"

define i1 @src(ptr noundef %p, ptr noundef %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %r = icmp eq i64 %a, %b
  ret i1 %r
}

define i1 @tgt(ptr noundef %p, ptr noundef %q) {
  %r = icmp eq ptr %p, %q
  ret i1 %r
}
