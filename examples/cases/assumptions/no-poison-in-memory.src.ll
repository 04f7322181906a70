; expect: proved
; flags: --assume no-poison-in-memory
; passes: gvn
; The byte is taken from a wider load, which is poison if the other byte is.
define i8 @f(ptr noundef %p, ptr noundef %q) {
  %wide = load i16, ptr %p, align 1
  %low = load i8, ptr %p
  store i16 %wide, ptr %q, align 1
  ret i8 %low
}
