; The byte is partly undef, but it is not zero.
; expect: refines
; flags: --no-shortcuts

declare i64 @strlen(ptr)

define i64 @src(ptr noundef noalias %p, i8 %x) {
entry:
  %b = or i8 undef, 1
  store i8 %b, ptr %p
  %e = getelementptr inbounds i8, ptr %p, i64 1
  store i8 0, ptr %e
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%n, %loop]
  %q = getelementptr inbounds i8, ptr %p, i64 %i
  %v = load i8, ptr %q
  %n = add i64 %i, 1
  %z = icmp eq i8 %v, 0
  br i1 %z, label %exit, label %loop
exit:
  ret i64 %i
}

define i64 @tgt(ptr noundef noalias %p, i8 %x) {
  %b = or i8 undef, 1
  store i8 %b, ptr %p
  %e = getelementptr inbounds i8, ptr %p, i64 1
  store i8 0, ptr %e
  %r = call i64 @strlen(ptr %p)
  ret i64 %r
}
