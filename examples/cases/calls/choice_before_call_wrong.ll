; Wrong. The source could divide by zero, but only by passing 0 to a call that then need not return.
; expect: unknown
declare void @use(i8) nounwind memory(inaccessiblemem: readwrite)

define i8 @src() {
  %any = freeze i8 poison
  call void @use(i8 %any)
  %one = udiv i8 %any, %any
  ret i8 %one
}

define i8 @tgt() {
  call void @use(i8 1)
  ret i8 2
}
