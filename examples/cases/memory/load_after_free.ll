; The load moves below the free.
; expect: refuted
; reason: dead

define i8 @src(ptr %p) {
  %r = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  call void @free(ptr %p)
  %r = load i8, ptr %p
  ret i8 %r
}

declare ptr @malloc(i64)
declare void @free(ptr)
