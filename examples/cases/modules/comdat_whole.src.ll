; A group that nothing uses may go as a whole.
; expect: proved

$group = comdat any

define linkonce_odr void @unused() comdat($group) {
  ret void
}

define linkonce_odr void @group() comdat {
  ret void
}

define void @f() {
  ret void
}
