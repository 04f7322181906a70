; The same is wrong for a loaded value, though only if memory holds undef.
; expect: unknown
; reason: undef

define i8 @src(ptr %p) {
  %x = load i8, ptr %p
  %r = mul i8 %x, 2
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  %x = load i8, ptr %p
  %r = add i8 %x, %x
  ret i8 %r
}
