; Poison may be the address too.
; expect: unknown
; flags: --no-shortcuts

define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  %i = ptrtoint ptr %a to i64
  call void @f(i64 poison)
  %r = load i32, ptr %a
  ret i32 %r
}

define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  %i = ptrtoint ptr %a to i64
  call void @f(i64 %i)
  %r = load i32, ptr %a
  ret i32 %r
}

declare void @f(i64)
