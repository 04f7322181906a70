; The attribute chooses a section.
; expect: unsupported
; reason: bss-section
@g = global i32 0 "bss-section"="b"

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
