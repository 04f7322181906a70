; A call that only reads gives the same answer twice.
; expect: proved

define i8 @src(ptr noundef %p) {
  %a = call i8 @get(ptr %p)
  %b = call i8 @get(ptr %p)
  %r = mul i8 %a, %b
  ret i8 %r
}

define i8 @tgt(ptr noundef %p) {
  %a = call i8 @get(ptr %p)
  %r = mul i8 %a, %a
  ret i8 %r
}

declare i8 @get(ptr) willreturn nounwind memory(argmem: read)
