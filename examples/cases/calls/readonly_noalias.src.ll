; The callee can reach the object only through an argument that is `readonly`.
; expect: unknown
target datalayout = "e-i64:64-n8:16:32:64"

declare i8 @total.i8(i8, ptr) nounwind willreturn

define i8 @f(i8 noundef %z, ptr noalias noundef %p) {
entry:
  store i8 -128, ptr %p, align 1
  %v8 = call range(i8 0, 8) i8 @total.i8(i8 %z, ptr readonly %p)
  %v11 = load i8, ptr %p, align 1
  ret i8 %v11
}
