; A volatile load may modify the memory at its address.
; expect: unknown
; reason: whether a volatile load changes the bytes
define i8 @src(ptr %p) {
  store i8 1, ptr %p
  %s = load volatile i8, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @tgt(ptr %p) {
  store i8 1, ptr %p
  %s = load volatile i8, ptr %p
  ret i8 1
}
