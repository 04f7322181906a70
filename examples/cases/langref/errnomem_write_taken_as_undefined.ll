; LangRef Function Attributes, memory: a store to errno is what errnomem: write allows, so the source is defined and
; returns -1, not 0.
; expect: refuted
declare ptr @__errno_location() memory(none) nounwind willreturn

define i32 @src() memory(errnomem: write) {
  %e = call ptr @__errno_location()
  store i32 22, ptr %e
  ret i32 -1
}

define i32 @tgt() memory(errnomem: write) {
  %e = call ptr @__errno_location()
  store i32 22, ptr %e
  ret i32 0
}
