; The callee is never undefined, so its result is never poison.
; expect: unknown

declare noundef i8 @pure(i8) nounwind speculatable willreturn memory(none)

define i8 @f(i1 %c, i8 noundef %x) {
  br i1 %c, label %then, label %else
then:
  %v = call i8 @pure(i8 %x)
  ret i8 %v
else:
  ret i8 0
}
