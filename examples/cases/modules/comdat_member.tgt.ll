$group = comdat any

define linkonce_odr void @group() comdat {
  ret void
}

define void @f() {
  ret void
}
