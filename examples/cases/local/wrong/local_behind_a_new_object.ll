; A new object may come with a pointer to a local that has got out.
; expect: refuted

define i8 @src(ptr %old) {
  %a = alloca i8
  store ptr %a, ptr %old
  %new = call ptr @realloc(ptr %old, i64 16)
  %p = load ptr, ptr %new
  store i8 1, ptr %a
  store i8 2, ptr %p
  %x = load i8, ptr %a
  ret i8 %x
}

define i8 @tgt(ptr %old) {
  %a = alloca i8
  store ptr %a, ptr %old
  %new = call ptr @realloc(ptr %old, i64 16)
  %p = load ptr, ptr %new
  store i8 1, ptr %a
  store i8 2, ptr %p
  ret i8 1
}

declare noalias ptr @realloc(ptr allocptr captures(none), i64) nounwind willreturn allockind("realloc") allocsize(1) memory(argmem: readwrite, inaccessiblemem: readwrite)
