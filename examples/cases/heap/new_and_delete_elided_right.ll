; Calls that are elided have no side effects.
; expect: proved

declare ptr @_Znwm(i64)
declare void @_ZdlPv(ptr)

define i32 @src(i32 %x) {
  %p = call ptr @_Znwm(i64 4)
  store i32 %x, ptr %p
  %y = load i32, ptr %p
  call void @_ZdlPv(ptr %p)
  ret i32 %y
}

define i32 @tgt(i32 %x) {
  ret i32 %x
}
