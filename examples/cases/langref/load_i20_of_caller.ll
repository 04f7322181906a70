; LangRef 'load' Instruction, Semantics: a load of i20 is undefined unless the value was stored as i20. The caller may
; have stored an i24.
; expect: refuted
define i20 @src(ptr %p) {
  %v = load i24, ptr %p, align 1
  %t = trunc i24 %v to i20
  ret i20 %t
}

define i20 @tgt(ptr %p) {
  %v = load i20, ptr %p, align 1
  ret i20 %v
}
