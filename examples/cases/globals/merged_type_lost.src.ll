; The result no longer passes `llvm.type.test`.
; expect: unknown
; reason: merged with its like

@a = internal unnamed_addr constant i32 1
@b = internal unnamed_addr constant i32 1, !type !0

define ptr @geta() {
  ret ptr @a
}

define ptr @get() {
  ret ptr @b
}

!0 = !{i64 0, !"T"}
