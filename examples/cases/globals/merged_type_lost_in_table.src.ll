; The second entry no longer passes `llvm.type.test`.
; expect: unsupported
; reason: !type

@a = internal unnamed_addr constant i32 1
@b = internal unnamed_addr constant i32 1, !type !0
@table = constant [2 x ptr] [ptr @a, ptr @b]

define void @f() {
  ret void
}

!0 = !{i64 0, !"T"}
