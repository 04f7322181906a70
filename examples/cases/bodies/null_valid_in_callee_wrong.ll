; Wrong. The callee may load from null.
; expect: unknown
define i1 @h(ptr %p) null_pointer_is_valid {
  %r = load i32, ptr %p
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i1 @src(ptr %p) {
  %r = call i1 @h(ptr %p)
  ret i1 %r
}

define i1 @tgt(ptr %p) {
  ret i1 false
}
