@labels = constant [1 x ptr] [ptr inttoptr (i32 1 to ptr)]

define i8 @f() {
  ret i8 0
}
