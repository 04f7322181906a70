; The helper still promises a defined result.
; expect: refuted

declare void @work()

define internal noundef i32 @status() {
  call void @work()
  ret i32 7
}

define i32 @f() {
  %s = call i32 @status()
  %r = add i32 %s, 1
  ret i32 %r
}
