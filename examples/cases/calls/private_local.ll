; A local that has not escaped outlasts any call.
; expect: proved

define i8 @src() {
  %a = alloca i8
  store i8 3, ptr %a
  call void @other()
  %r = load i8, ptr %a
  ret i8 %r
}

define i8 @tgt() {
  call void @other()
  ret i8 3
}

declare void @other()
