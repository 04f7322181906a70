; Another module places the variable.
; expect: unsupported
; reason: define differently

@g = external global i32, align 4

define ptr @get() {
  ret ptr @g
}
