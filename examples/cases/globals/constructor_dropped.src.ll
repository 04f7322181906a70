; The program no longer runs `@f` at start-up.
; expect: unsupported
; reason: llvm.global_ctors
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @f, ptr null }]

declare void @puts()

define void @f() {
  call void @puts()
  ret void
}
