; A replaced `new` may write any global.
; expect: unknown
; reason: the side effects of allocators

@g = global i32 0
declare ptr @_Znwm(i64)

define i32 @src(ptr %out) {
  %p = call ptr @_Znwm(i64 4)
  %x = load i32, ptr @g
  store ptr %p, ptr %out
  ret i32 %x
}

define i32 @tgt(ptr %out) {
  %x = load i32, ptr @g
  %p = call ptr @_Znwm(i64 4)
  store ptr %p, ptr %out
  ret i32 %x
}
