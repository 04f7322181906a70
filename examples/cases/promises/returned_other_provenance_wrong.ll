; Wrong. Callers would use `%p` where the result is `%q`.
; expect: unknown
define ptr @src(ptr noundef %p, ptr noundef %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %q, ptr %p
  ret ptr %r
}

define ptr @tgt(ptr noundef returned %p, ptr noundef %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %q, ptr %p
  ret ptr %r
}
