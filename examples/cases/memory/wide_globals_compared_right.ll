; Right. Two globals have two addresses.
; expect: unknown
target datalayout = "p:64:64:64:32"
@a = global i32 0
@b = global i32 0
define i1 @src() {
  %r = icmp eq ptr @a, @b
  ret i1 %r
}

define i1 @tgt() {
  ret i1 false
}
