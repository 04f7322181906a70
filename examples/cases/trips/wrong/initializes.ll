; Until it is written, the byte is poison through `%p`, but not through another pointer to it.
; expect: refuted

define i8 @src(ptr noundef initializes((0, 1)) %p, ptr noundef %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %a, %b
  %same = getelementptr i8, ptr %q, i64 %d
  %early = load i8, ptr %p, align 1
  %x = load i8, ptr %same, align 1
  store i8 0, ptr %p, align 1
  ret i8 %x
}

define i8 @tgt(ptr noundef initializes((0, 1)) %p, ptr noundef %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %early = load i8, ptr %p, align 1
  store i8 0, ptr %p, align 1
  ret i8 %early
}
