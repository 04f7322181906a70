; expect: proved
; flags: --assume no-undef
; passes: slsr
; The result comes to use `%s` twice, and so need not be a multiple of `%next`.
declare void @use(i8)
define i8 @f(i8 noundef %b, i8 %s) {
  %first = mul i8 %b, %s
  call void @use(i8 %first)
  %next = add i8 %b, 1
  %second = mul i8 %next, %s
  ret i8 %second
}
