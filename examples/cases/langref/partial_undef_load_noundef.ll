; LangRef Memory Model for Concurrent Operations (some bytes of a value may be undef) and 'load' Instruction, !noundef:
; with only the low byte initialised, only the target is undefined.
; expect: unknown
define i32 @src(ptr %p) {
  %x = load i32, ptr %p
  %b = trunc i32 %x to i1
  br i1 %b, label %t, label %e
t:
  ret i32 1
e:
  ret i32 2
}

define i32 @tgt(ptr %p) {
  %x = load i32, ptr %p, !noundef !0
  %b = trunc i32 %x to i1
  br i1 %b, label %t, label %e
t:
  ret i32 1
e:
  ret i32 2
}

!0 = !{}
