target datalayout = "i64:32:64"
@a = weak global i64 0

define i64 @f() {
  %v = load i64, ptr @a, align 8
  ret i64 %v
}
