; No other thread gets a turn between the store and the load.
; expect: proved

@scratch = internal global i32 0, align 4
declare void @wait() nocallback nosync

define i32 @f(i32 noundef %x) norecurse {
  store i32 %x, ptr @scratch, align 4
  call void @wait()
  %v = load i32, ptr @scratch, align 4
  ret i32 %v
}
