; Callers may pass a pointer that is not aligned.
; expect: unsupported
define i8 @f(ptr byval(i16) %p, ptr %q, i8 %x, i1 %c) {
entry:
  ret i8 %x
}
