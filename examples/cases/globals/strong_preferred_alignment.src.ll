; This definition is the one that is used, whoever fills it.
; expect: proved

target datalayout = "i64:32:64"
@a = externally_initialized global i64 0

define i64 @f() {
  %v = load i64, ptr @a, align 4
  ret i64 %v
}
