@mode = internal global i32 0, align 4

define void @set() {
  store i32 1, ptr @mode, align 4
  ret void
}

define i1 @f() {
  %v = load i32, ptr @mode, align 4
  ret i1 true
}
