@a = internal unnamed_addr constant i32 1

define ptr @geta() {
  ret ptr @a
}

define ptr @get() {
  ret ptr @a
}

!0 = !{i64 0, !"T"}
