module asm "ud2"

define void @f() {
  ret void
}
