; Wrong. Here `strlen` is any function.
; expect: refuted
declare i64 @strlen(ptr)
define void @src(ptr %p) "no-builtins" {
  %x = call i64 @strlen(ptr %p)
  ret void
}

define void @tgt(ptr %p) "no-builtins" {
  ret void
}
