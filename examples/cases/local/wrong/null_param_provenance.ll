; A parameter at address zero may keep its object.
; expect: refuted

define i8 @src(ptr noundef %p, i64 noundef %i) {
  %c = icmp eq ptr %p, null
  br i1 %c, label %t, label %e
t:
  %q = getelementptr i8, ptr %p, i64 %i
  %x = load i8, ptr %q
  ret i8 %x
e:
  ret i8 0
}

define i8 @tgt(ptr noundef %p, i64 noundef %i) {
  %c = icmp eq ptr %p, null
  br i1 %c, label %t, label %e
t:
  %q = getelementptr i8, ptr null, i64 %i
  %x = load i8, ptr %q
  ret i8 %x
e:
  ret i8 0
}
