; The address of a weak declaration may be null.
; expect: unsupported
define linkonce_odr void @g() {
  ret void
}
define ptr @f() {
  ret ptr @g
}
