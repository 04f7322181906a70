; Wrong. `strlen` reads the byte first.
; expect: refuted
declare i64 @strlen(ptr)

define i64 @src(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  store i8 0, ptr %p
  ret i64 %n
}

define i64 @tgt(ptr initializes((0,1)) %p) {
  %n = call i64 @strlen(ptr %p)
  store i8 0, ptr %p
  ret i64 %n
}
