; The callee cannot reach the variable, but a thread that it waits for can.
; expect: unknown

@count = internal global i32 0, align 4
declare void @wait() nocallback

define void @set(i32 noundef %x) {
  store i32 %x, ptr @count, align 4
  ret void
}

define i32 @f() {
  call void @wait()
  %v = load i32, ptr @count, align 4
  ret i32 %v
}
