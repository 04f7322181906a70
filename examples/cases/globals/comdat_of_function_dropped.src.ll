; The function would outlive its group.
; expect: unsupported
; reason: comdat
$c = comdat any

define linkonce_odr void @f() comdat($c) {
  ret void
}
