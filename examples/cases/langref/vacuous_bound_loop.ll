; [early] LangRef 'br' Instruction: an even counter never equals 1, so the target never ends, and the source returns at
; once.
; expect: unknown
define i32 @src(i32 %x) {
  ret i32 %x
}

define i32 @tgt(i32 %x) {
e:
  br label %l
l:
  %i = phi i32 [0, %e], [%n, %l]
  %n = add i32 %i, 2
  %c = icmp ne i32 %n, 1
  br i1 %c, label %l, label %o
o:
  ret i32 %x
}
