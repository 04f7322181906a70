; Without its own `initializes` the callee need not write the byte, which then becomes undef on return.
; expect: unknown
declare void @use(ptr initializes((0, 2)))

define void @f(ptr initializes((0, 1)) %p, ptr %q) {
  call void @use(ptr %p)
  store i8 2, ptr %q
  ret void
}
