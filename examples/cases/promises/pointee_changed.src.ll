; The caller can follow the pointer to a constant that has changed.
; expect: unsupported
; reason: define differently

@a = private constant i32 1
@g = constant ptr @a

define ptr @get() {
  ret ptr @g
}
