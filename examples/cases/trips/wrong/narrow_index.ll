; An index that has been truncated is another operand, even where it may be undef.
; expect: refuted

define ptr @src(ptr noundef %q, i64 %x) {
  %p = getelementptr i8, ptr %q, i64 %x
  %r = getelementptr i8, ptr %p, i64 %x
  ret ptr %r
}

define ptr @tgt(ptr noundef %q, i64 %x) {
  %p = getelementptr i8, ptr %q, i64 %x
  %y = trunc i64 %x to i32
  %r = getelementptr i8, ptr %p, i32 %y
  ret ptr %r
}
