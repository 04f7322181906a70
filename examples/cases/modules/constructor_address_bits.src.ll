; The bits of an address are up to the linker.
; expect: unsupported

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]
@state = global i8 7
@a = global i8 0, align 1

define internal void @init() {
  %slot = alloca ptr
  store ptr @a, ptr %slot
  %low = load i8, ptr %slot
  %v = and i8 %low, 1
  store i8 %v, ptr @state
  ret void
}

define i8 @f() {
  %v = load i8, ptr @state
  ret i8 %v
}
