; Wrong. An `i1` may be loaded only from a store of an `i1`.
; expect: unknown
define i1 @src(ptr %p, i8 noundef %x) {
  store i8 %x, ptr %p
  %r = trunc i8 %x to i1
  ret i1 %r
}

define i1 @tgt(ptr %p, i8 noundef %x) {
  store i8 %x, ptr %p
  %r = load i1, ptr %p
  ret i1 %r
}
