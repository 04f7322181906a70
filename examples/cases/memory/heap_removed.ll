; An allocation that does not escape can go.
; expect: proved

define i8 @src(i8 %x) {
  %p = call ptr @malloc(i64 1)
  store i8 %x, ptr %p
  %r = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  ret i8 %x
}

declare ptr @malloc(i64)
declare void @free(ptr)
