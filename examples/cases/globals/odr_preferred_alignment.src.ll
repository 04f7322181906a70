; Another module's copy need have only the ABI's alignment.
; expect: refuted

target datalayout = "i64:32:64"
@a = linkonce_odr global i64 0

define i64 @f() {
  %v = load i64, ptr @a, align 4
  ret i64 %v
}
