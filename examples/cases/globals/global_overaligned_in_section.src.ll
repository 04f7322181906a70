; LangRef Global Variables: optimizers may not over-align a global that has a section.
; expect: unsupported
@g = global i32 1, section "tab", align 4

define i32 @f() {
  %v = load i32, ptr @g, align 4
  ret i32 %v
}
