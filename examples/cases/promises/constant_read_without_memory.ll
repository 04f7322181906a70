; Wrong. `memory(none)` lets a function read constants, so the source is defined.
; expect: unknown
define i8 @src(ptr %p) memory(none) {
  %v = load i8, ptr %p
  ret i8 0
}

define i8 @tgt(ptr %p) memory(none) {
  %v = load i8, ptr %p
  ret i8 %v
}
