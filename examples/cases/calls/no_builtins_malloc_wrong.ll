; Wrong. Here `malloc` and `free` are any functions.
; expect: refuted
declare ptr @malloc(i64)
declare void @free(ptr)
define void @src() "no-builtins" {
  %x = call ptr @malloc(i64 4)
  call void @free(ptr %x)
  ret void
}

define void @tgt() "no-builtins" {
  ret void
}
