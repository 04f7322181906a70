; The linker may choose this group, and other modules expect all of its members.
; expect: unsupported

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
