; Another thread may call the function while this one waits.
; expect: unknown

@scratch = internal global i32 0, align 4
declare void @wait() nocallback

define i32 @f(i32 noundef %x) norecurse {
  store i32 %x, ptr @scratch, align 4
  call void @wait()
  %v = load i32, ptr @scratch, align 4
  ret i32 %v
}
