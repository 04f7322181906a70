; Each call with a `noalias` result gives another object, even if it touches no memory.
; expect: refuted

define i1 @src() {
  %a = call ptr @mk()
  %b = call ptr @mk()
  %c = icmp eq ptr %a, %b
  ret i1 %c
}

define i1 @tgt() {
  %a = call ptr @mk()
  %c = icmp eq ptr %a, %a
  ret i1 %c
}

declare noalias nonnull ptr @mk() nounwind willreturn memory(none)
