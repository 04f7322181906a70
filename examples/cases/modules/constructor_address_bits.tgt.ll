@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer
@state = global i8 1
@a = global i8 0, align 1

define i8 @f() {
  %v = load i8, ptr @state
  ret i8 %v
}
