; `lower-atomic` does this. The LangRef does not say that the update picks a value.
; expect: unknown

define i8 @src(i8 %x) {
  %p = alloca i8
  store i8 %x, ptr %p
  %old = atomicrmw add ptr %p, i8 1 monotonic
  ret i8 %old
}

define i8 @tgt(i8 %x) {
  ret i8 %x
}
