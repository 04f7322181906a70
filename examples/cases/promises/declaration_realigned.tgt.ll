@g = external global i32, align 16

define ptr @get() {
  ret ptr @g
}
