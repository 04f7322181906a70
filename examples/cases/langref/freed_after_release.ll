; LangRef Object Lifetime: a thread that acquires %done may free *%p, and the invented load of a dead object is
; undefined.
; expect: refuted
define i32 @src(ptr %p, ptr %done) {
  %v = load i32, ptr %p
  store atomic i32 1, ptr %done release, align 4
  ret i32 %v
}

define i32 @tgt(ptr %p, ptr %done) {
  %v = load i32, ptr %p
  store atomic i32 1, ptr %done release, align 4
  %d = load i32, ptr %p
  ret i32 %v
}
