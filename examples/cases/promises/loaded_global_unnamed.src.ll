; Right. No one can learn the address.
; expect: proved
@a = internal constant i8 1

define i8 @f() {
  %value = load i8, ptr @a
  ret i8 %value
}
