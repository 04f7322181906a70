; LangRef Parameter Attributes, captures, and Pointer Capture: returning %p captures its provenance too, so a caller
; that loads through the result becomes undefined.
; expect: refuted
define ptr @src(ptr %p) {
  ret ptr %p
}

define ptr @tgt(ptr captures(ret: address) %p) {
  ret ptr %p
}
