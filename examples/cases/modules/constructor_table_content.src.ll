; One entry is wrong.
; expect: refuted

@table = global [3 x i16] zeroinitializer
@last = global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  %at = getelementptr inbounds i8, ptr @table, i64 4
  store i16 5, ptr @table
  store i16 7, ptr %at
  store ptr %at, ptr @last
  ret void
}

define i16 @get() {
  %v = load i16, ptr @table
  ret i16 %v
}
