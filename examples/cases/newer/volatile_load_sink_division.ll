; A division may move below a volatile load, which only delays undefined behaviour.
; expect: proved
define i8 @src(ptr noundef %p, i8 noundef %x) noipa {
  %q = udiv i8 100, %x
  %v = load volatile i8, ptr %p, align 1
  %r = add i8 %q, %v
  ret i8 %r
}

define i8 @tgt(ptr noundef %p, i8 noundef %x) noipa {
  %v = load volatile i8, ptr %p, align 1
  %q = udiv i8 100, %x
  %r = add i8 %q, %v
  ret i8 %r
}
