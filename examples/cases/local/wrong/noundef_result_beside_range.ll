; A vector that is defined may still be outside the `range` of the result, which `noundef` forbids.
; expect: refuted

define range(i8 0, 4) <2 x i8> @src(<2 x i8> noundef %x) {
  ret <2 x i8> %x
}

define noundef range(i8 0, 4) <2 x i8> @tgt(<2 x i8> noundef %x) {
  ret <2 x i8> %x
}
