; Right. The name `puts` means the library's function.
; expect: unknown
@line = constant [4 x i8] c"hi\0A\00"
@word = constant [3 x i8] c"hi\00"

declare i32 @printf(ptr, ...)
declare i32 @write_line(ptr)

define i32 @puts(ptr %s) {
  %r = call i32 @write_line(ptr %s)
  ret i32 %r
}

define void @src() {
  %r = call i32 (ptr, ...) @printf(ptr @line)
  ret void
}

define void @tgt() {
  %r = call i32 @puts(ptr @word)
  ret void
}
