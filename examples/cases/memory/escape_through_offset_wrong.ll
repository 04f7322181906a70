; Wrong. The callee gets the local's address as an offset from null.
; expect: refuted
declare void @g(ptr)
define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  %x = ptrtoint ptr %a to i64
  %p = getelementptr i8, ptr null, i64 %x
  call void @g(ptr %p)
  %r = load i32, ptr %a
  ret i32 %r
}

define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  %x = ptrtoint ptr %a to i64
  %p = getelementptr i8, ptr null, i64 %x
  call void @g(ptr %p)
  ret i32 1
}
