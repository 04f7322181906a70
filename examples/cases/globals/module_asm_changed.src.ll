; It is assembled with the module.
; expect: unsupported
; reason: module asm
module asm "nop"

define void @f() {
  ret void
}
