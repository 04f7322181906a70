$c = comdat any

define linkonce_odr void @f() {
  ret void
}
