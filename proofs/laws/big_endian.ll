; # Coercion on a big-endian target
; The laws that depend on byte order turn round.

target datalayout = "E"

; law byte_of_word: Take byte 1 of a stored `i32` from the stored value
; if: the shift is 16
; else: it is the byte of the other byte order
define i8 @src_byte_of_word(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_byte_of_word(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %s = lshr i32 %x, 16
  %r = trunc i32 %s to i8
  ret i8 %r
}
define i8 @src_byte_of_word_miss(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_byte_of_word_miss(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %s = lshr i32 %x, 8
  %r = trunc i32 %s to i8
  ret i8 %r
}

; law merge_constants: Two stores of constant bytes to one `i16`
; if: the first byte is the high one
; else: the bytes change places
define void @src_merge_constants(ptr align 2 %p) {
  store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %q
  ret void
}
define void @tgt_merge_constants(ptr align 2 %p) {
  store i16 u0x0102, ptr %p
  ret void
}
define void @src_merge_constants_miss(ptr align 2 %p) {
  store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %q
  ret void
}
define void @tgt_merge_constants_miss(ptr align 2 %p) {
  store i16 u0x0201, ptr %p
  ret void
}

; law element_of_word: `trunc` of a vector cast to an integer, to `extractelement`
; if: the element is the last
; else: it is the element of the other byte order
define i8 @src_element_of_word(<4 x i8> %v) {
  %w = bitcast <4 x i8> %v to i32
  %r = trunc i32 %w to i8
  ret i8 %r
}
define i8 @tgt_element_of_word(<4 x i8> %v) {
  %r = extractelement <4 x i8> %v, i32 3
  ret i8 %r
}
define i8 @src_element_of_word_miss(<4 x i8> %v) {
  %w = bitcast <4 x i8> %v to i32
  %r = trunc i32 %w to i8
  ret i8 %r
}
define i8 @tgt_element_of_word_miss(<4 x i8> %v) {
  %r = extractelement <4 x i8> %v, i32 0
  ret i8 %r
}
