; Only `@f` writes the variable, and the callee cannot call it again.
; expect: unknown

@last = internal global i32 0

declare void @emit()

define i32 @f(i32 %x) norecurse {
  store i32 %x, ptr @last
  call void @emit()
  %r = load i32, ptr @last
  ret i32 %r
}
