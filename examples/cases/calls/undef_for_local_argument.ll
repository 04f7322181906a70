; A callee that writes through the argument is undefined in the source.
; expect: unknown
; flags: --no-shortcuts

define i8 @src() {
  %a = alloca i8
  call void @see(ptr captures(none) %a)
  store i8 1, ptr %a
  call void @see(ptr undef)
  %x = load i8, ptr %a
  ret i8 %x
}

define i8 @tgt() {
  %a = alloca i8
  call void @see(ptr captures(none) %a)
  store i8 1, ptr %a
  call void @see(ptr %a)
  %x = load i8, ptr %a
  ret i8 %x
}

declare void @see(ptr)
