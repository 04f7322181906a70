; Constructors of one priority run in any order.
; expect: unsupported

@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @a, ptr null }, { i32, ptr, ptr } { i32 1, ptr @b, ptr null }]
declare void @emit(i32)

define internal void @a() {
  call void @emit(i32 1)
  ret void
}

define internal void @b() {
  call void @emit(i32 2)
  ret void
}

define void @f() {
  ret void
}
