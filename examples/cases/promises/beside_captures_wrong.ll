; The result differs, whatever `captures` means.
; expect: refuted

define i32 @src(i32 %x, ptr captures(none) %p) {
  call void @g(ptr %p)
  %r = add i32 %x, 1
  ret i32 %r
}

define i32 @tgt(i32 %x, ptr captures(none) %p) {
  call void @g(ptr %p)
  %r = add i32 %x, 2
  ret i32 %r
}

declare void @g(ptr)
