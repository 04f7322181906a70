; The call does not see the choice, so the source may as well divide by zero.
; expect: proved
declare void @use(i8) nounwind memory(inaccessiblemem: readwrite)

define i8 @src() {
  call void @use(i8 1)
  %any = freeze i8 poison
  %not = xor i8 %any, 5
  %one = udiv i8 %not, %not
  ret i8 %one
}

define i8 @tgt() {
  call void @use(i8 1)
  ret i8 2
}
