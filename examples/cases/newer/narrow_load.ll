; A load of i1 is poison if another bit of the byte is set, and a plain trunc is not.
; expect: refuted
define i1 @src(ptr noundef %p) noipa {
  %b = load i8, ptr %p, align 1
  %r = trunc i8 %b to i1
  ret i1 %r
}

define i1 @tgt(ptr noundef %p) noipa {
  %r = load i1, ptr %p, align 1
  ret i1 %r
}
