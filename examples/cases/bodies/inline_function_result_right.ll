; Right. Inlining may take any copy of `@g`.
; expect: proved
define linkonce_odr i8 @g() {
  ret i8 0
}

define i8 @src() {
  %result = call i8 @g()
  ret i8 %result
}

define i8 @tgt() {
  ret i8 0
}
