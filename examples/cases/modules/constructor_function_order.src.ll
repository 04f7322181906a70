; Which function comes first is up to the linker.
; expect: unsupported

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]
@state = global i8 7
declare void @a()
declare void @b()

define internal void @init() {
  %c = icmp ult ptr @a, @b
  %v = zext i1 %c to i8
  store i8 %v, ptr @state
  ret void
}

define i8 @f() {
  %v = load i8, ptr @state
  ret i8 %v
}
