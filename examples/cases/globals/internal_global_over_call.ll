; Nothing writes `@g`, so no callee can change it.
; expect: unknown
; reason: internal
@g = internal global i32 7
declare void @h()

define i32 @src() {
  call void @h()
  %v = load i32, ptr @g
  ret i32 %v
}

define i32 @tgt() {
  %v = load i32, ptr @g
  call void @h()
  ret i32 %v
}
