@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer
@state = global i8 1
declare void @a()
declare void @b()

define i8 @f() {
  %v = load i8, ptr @state
  ret i8 %v
}
