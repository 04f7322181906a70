; The result differs, whatever `initializes` means.
; expect: refuted

define i32 @src(i32 %x, ptr initializes((0, 4)) %p, ptr %q) {
  store i16 0, ptr %p
  call void @g(ptr initializes((0, 4)) %q)
  %r = add i32 %x, 1
  ret i32 %r
}

define i32 @tgt(i32 %x, ptr initializes((0, 4)) %p, ptr %q) {
  store i16 0, ptr %p
  call void @g(ptr initializes((0, 4)) %q)
  %r = add i32 %x, 2
  ret i32 %r
}

declare void @g(ptr)
