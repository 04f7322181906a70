; Wrong. The callee gets the local's address, loaded as an integer.
; expect: unknown
declare void @g(i64)
define i32 @src() {
  %a = alloca i32
  %h = alloca ptr
  store i32 1, ptr %a
  store ptr %a, ptr %h
  %x = load i64, ptr %h
  call void @g(i64 %x)
  %r = load i32, ptr %a
  ret i32 %r
}

define i32 @tgt() {
  %a = alloca i32
  %h = alloca ptr
  store i32 1, ptr %a
  store ptr %a, ptr %h
  %x = load i64, ptr %h
  call void @g(i64 %x)
  ret i32 1
}
