; A linker may replace the body.
; expect: refuted

declare void @emit(i32)

define weak void @twice(i32 %x) {
  %y = shl i32 %x, 1
  call void @emit(i32 %y)
  ret void
}

define void @f(i32 noundef %a) {
  call void @twice(i32 %a)
  call void @twice(i32 3)
  ret void
}
