@hook = constant ptr @f, section ".init_array"

define void @f() {
  ret void
}
