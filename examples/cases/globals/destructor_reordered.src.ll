; The priority orders it among other modules'.
; expect: unsupported
; reason: llvm.global_dtors
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @f, ptr null }]

define void @f() {
  ret void
}
