; Bytes may be partly poison.
; expect: refuted
define b16 @src(b16 %b) {
  %r = bitcast b16 %b to b16
  ret b16 %r
}
define b16 @tgt(b16 %b) {
  %i = bitcast b16 %b to i16
  %r = bitcast i16 %i to b16
  ret b16 %r
}
