@t = internal thread_local global [2 x i32] zeroinitializer

define i32 @f(i32 noundef %x) {
  %b = getelementptr inbounds i8, ptr @t, i64 4
  store i32 %x, ptr %b
  %v = load i32, ptr %b
  ret i32 %v
}
