; Wrong. Another module may compare the address.
; expect: unsupported
@a = constant i8 1

define i8 @f() {
  %value = load i8, ptr @a
  ret i8 %value
}
