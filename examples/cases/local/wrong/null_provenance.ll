; A pointer at address zero keeps its object.
; expect: refuted

define i8 @src(ptr noundef %p) {
  %i = ptrtoint ptr %p to i64
  %n = sub i64 0, %i
  %z = getelementptr i8, ptr %p, i64 %n
  %q = getelementptr i8, ptr %z, i64 %i
  %x = load i8, ptr %q
  ret i8 %x
}

define i8 @tgt(ptr noundef %p) {
  %i = ptrtoint ptr %p to i64
  %n = sub i64 0, %i
  %z = getelementptr i8, ptr %p, i64 %n
  %q = getelementptr i8, ptr null, i64 %i
  %x = load i8, ptr %q
  ret i8 %x
}
