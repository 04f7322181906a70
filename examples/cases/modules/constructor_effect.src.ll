; A constructor that calls out cannot be run by the compiler.
; expect: refuted

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]
declare void @hello()

define internal void @init() {
  call void @hello()
  ret void
}

define void @f() {
  ret void
}
