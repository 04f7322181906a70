; Either allocation may be removed, so it does not matter which of them fails.
; expect: unknown
; reason: which of the allocations fails

declare ptr @malloc(i64)

define void @src() {
  %a = call ptr @malloc(i64 4)
  %b = call ptr @malloc(i64 4)
  store i8 0, ptr %b
  ret void
}

define void @tgt() {
  %a = call ptr @malloc(i64 4)
  %b = call ptr @malloc(i64 4)
  store i8 0, ptr %a
  ret void
}
