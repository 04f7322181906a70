; A library gives one result for the same strings.
; expect: unknown
; reason: the same number twice

declare i32 @strcmp(ptr, ptr)

define i32 @src(ptr noundef %a, ptr noundef %b) {
  %r = call i32 @strcmp(ptr %a, ptr %b)
  %d = sub i32 %r, %r
  ret i32 %d
}

define i32 @tgt(ptr noundef %a, ptr noundef %b) {
  %r = call i32 @strcmp(ptr %a, ptr %b)
  %s = call i32 @strcmp(ptr %a, ptr %b)
  %d = sub i32 %r, %s
  ret i32 %d
}
