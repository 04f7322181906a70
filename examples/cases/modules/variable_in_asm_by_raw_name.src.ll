; The assembly names the variable.
; expect: refuted
module asm "set: movl $1, counter(%rip); ret"
@"\01counter" = internal global i32 0
define i32 @f() {
  %v = load i32, ptr @"\01counter"
  ret i32 %v
}
