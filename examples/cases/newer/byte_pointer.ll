; An intact pointer comes back from bytes.
; expect: proved
define i8 @src(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt(ptr %p) {
  %b = bitcast ptr %p to b64
  %q = bitcast b64 %b to ptr
  %r = load i8, ptr %q
  ret i8 %r
}
