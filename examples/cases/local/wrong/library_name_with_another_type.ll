; This is not the `strlen` of the library, and need not read its operand.
; expect: refuted

declare float @strlen(ptr, ...)

define float @src(ptr %p) {
  %r = call float(ptr, ...) @strlen(ptr %p)
  ret float %r
}

define float @tgt(ptr %p) {
  %r = call float(ptr, ...) @strlen(ptr noundef dereferenceable(1) %p)
  ret float %r
}
