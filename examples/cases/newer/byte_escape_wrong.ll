; A callee can follow a pointer that it is given as bytes.
; expect: refuted
declare void @f(b64)
define i8 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  %b = bitcast ptr %a to b64
  call void @f(b64 %b)
  %r = load i8, ptr %a
  ret i8 %r
}
define i8 @tgt() {
  %a = alloca i8
  store i8 1, ptr %a
  %b = bitcast ptr %a to b64
  call void @f(b64 %b)
  %r = add i8 1, 0
  ret i8 %r
}
