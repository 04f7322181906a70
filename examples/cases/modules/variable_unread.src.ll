; Stores to a variable that no one reads go.
; expect: proved

@log = internal global [4 x i32] zeroinitializer
declare void @other(ptr)

define void @f(i64 noundef %i, i32 %x) {
  %at = getelementptr inbounds [4 x i32], ptr @log, i64 0, i64 %i
  store i32 %x, ptr %at
  call void @other(ptr null)
  ret void
}
