; Wrong. Nothing says that the result is so aligned.
; expect: refuted
define void @src(ptr %p) {
entry:
  %a = call ptr @al(i64 64)
  store ptr %a, ptr %p
  ret void
}

define void @tgt(ptr %p) {
entry:
  %a = call ptr @al(i64 allocalign 64)
  store ptr %a, ptr %p
  ret void
}

declare ptr @al(i64)
