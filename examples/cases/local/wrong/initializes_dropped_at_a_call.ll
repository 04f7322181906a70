; Only in the source is the byte sure to be written through `%p`, so only the target may end by making it undef.
; expect: unknown

declare void @use(ptr)

define void @src(ptr initializes((0, 1)) %p, ptr %q) {
  call void @use(ptr initializes((0, 1)) %p)
  call void @use(ptr %q)
  ret void
}

define void @tgt(ptr initializes((0, 1)) %p, ptr %q) {
  call void @use(ptr %p)
  call void @use(ptr %q)
  ret void
}
