; The list is a set.
; expect: proved
@a = internal global i32 0
@b = internal global i32 0
@llvm.used = appending global [2 x ptr] [ptr @a, ptr @b], section "llvm.metadata"

define void @f() {
  ret void
}
