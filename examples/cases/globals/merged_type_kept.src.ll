; Both constants have the type.
; expect: proved

@a = internal unnamed_addr constant i32 1, !type !0
@b = internal unnamed_addr constant i32 1, !type !0

define ptr @geta() {
  ret ptr @a
}

define ptr @get() {
  ret ptr @b
}

!0 = !{i64 0, !"T"}
