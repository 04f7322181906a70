; No program that links with the source names `@table`.
; expect: proved
define i8 @f() {
  ret i8 7
}
