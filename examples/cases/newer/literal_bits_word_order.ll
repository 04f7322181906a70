; f0x puts the high word of an fp128 first and 0xL the low word, so the same digits are 1.0 and a denormal.
; expect: refuted
define fp128 @src() {
  ret fp128 f0x3FFF0000000000000000000000000000
}

define fp128 @tgt() {
  ret fp128 0xL3FFF0000000000000000000000000000
}
