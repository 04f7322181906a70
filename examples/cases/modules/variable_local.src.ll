; A variable that is always stored before it is loaded becomes a value.
; expect: proved
; flags: --single-threaded

@scratch = internal global i32 0, align 4
declare void @emit(i32)

define i32 @f(i32 noundef %x) norecurse {
  store i32 %x, ptr @scratch, align 4
  call void @emit(i32 0)
  %v = load i32, ptr @scratch, align 4
  ret i32 %v
}
