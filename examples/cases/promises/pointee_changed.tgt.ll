@a = private constant i32 2
@g = constant ptr @a

define ptr @get() {
  ret ptr @g
}
