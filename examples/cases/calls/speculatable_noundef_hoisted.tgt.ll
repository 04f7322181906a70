declare noundef i8 @pure(i8) nounwind speculatable willreturn memory(none)

define i8 @f(i1 %c, i8 noundef %x) {
  %v = call i8 @pure(i8 %x)
  br i1 %c, label %then, label %else
then:
  ret i8 %v
else:
  ret i8 0
}
