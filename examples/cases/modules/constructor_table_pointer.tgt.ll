@table = global [3 x i16] [i16 5, i16 0, i16 7]
@last = global ptr getelementptr inbounds (i8, ptr @table, i64 2)
@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer

define i16 @get() {
  %v = load i16, ptr @table
  ret i16 %v
}
