; Overlap is undefined for both functions, that of the terminator too. The rewrite is not proved, but must not be refuted.
; expect: unknown

@format = constant [3 x i8] c"%s\00"

define void @src(ptr %to, ptr %from) {
  call i32 (ptr, ptr, ...) @sprintf(ptr %to, ptr @format, ptr %from)
  ret void
}

define void @tgt(ptr %to, ptr %from) {
  call ptr @strcpy(ptr %to, ptr %from)
  ret void
}

declare i32 @sprintf(ptr, ptr, ...)
declare ptr @strcpy(ptr, ptr)
