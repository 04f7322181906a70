; LangRef 'load' Instruction, !invariant.load: the source promises one byte, the target four, so a caller that later
; writes byte 1 becomes undefined.
; expect: refuted
define i32 @src(ptr %p) {
  %d = load i8, ptr %p, !invariant.load !0
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %d = load i8, ptr %p, !invariant.load !0
  %v = load i32, ptr %p, !invariant.load !0
  ret i32 %v
}

!0 = !{}
