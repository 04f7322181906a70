@labels = constant [1 x ptr] [ptr inttoptr (i32 1 to ptr)]

define i8 @f(ptr %to) {
  indirectbr ptr %to, [label %b]

b:
  ret i8 1
}
