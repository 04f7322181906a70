; A handler does not return as a function does.
; expect: unsupported
; reason: interrupt handler

define void @f(ptr %p) {
  store i8 0, ptr %p
  ret void
}
