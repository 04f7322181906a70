; An integer has no provenance.
; expect: refuted
define i8 @src(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt(ptr %p) {
  %b = bitcast ptr %p to b64
  %i = bitcast b64 %b to i64
  %c = bitcast i64 %i to b64
  %q = bitcast b64 %c to ptr
  %r = load i8, ptr %q
  ret i8 %r
}
