; The function would read poison.
; expect: unknown
; reason: initializes

declare i64 @strlen(ptr)

define i64 @src(ptr %x) {
  %r = call i64 @strlen(ptr %x)
  ret i64 %r
}

define i64 @tgt(ptr %x) {
  %r = call i64 @strlen(ptr initializes((0,1)) %x)
  ret i64 %r
}
