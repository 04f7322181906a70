; `@b` must be kept.
; expect: unsupported
; reason: llvm.used
@a = internal global i32 0
@b = internal global i32 0
@llvm.used = appending global [2 x ptr] [ptr @a, ptr @b], section "llvm.metadata"

define void @f() {
  ret void
}
