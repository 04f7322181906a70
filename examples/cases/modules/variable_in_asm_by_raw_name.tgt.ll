module asm "set: movl $1, counter(%rip); ret"
@"\01counter" = internal global i32 0
define i32 @f() {
  ret i32 0
}
