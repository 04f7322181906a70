; Wrong. The callee may free one block and return another at its address.
; expect: unknown
!0 = !{}
declare ptr @renew(ptr)
define i8 @src(ptr noundef %p) {
  %a = load i8, ptr %p, !invariant.load !0
  %q = call noundef ptr @renew(ptr %p)
  %b = load i8, ptr %q, !invariant.load !0
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %b
}

define i8 @tgt(ptr noundef %p) {
  %a = load i8, ptr %p, !invariant.load !0
  %q = call noundef ptr @renew(ptr %p)
  %b = load i8, ptr %q, !invariant.load !0
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}
