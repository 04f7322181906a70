; Memories that agree but for a local of the source do not give the same value from that local.
; expect: refuted

define i8 @src(i64 noundef %i, i64 noundef %j) {
entry:
  %a = alloca [2 x i8]
  store i16 0, ptr %a, align 1
  %p = getelementptr i8, ptr %a, i64 %i
  %q = getelementptr i8, ptr %a, i64 %j
  %first = load i8, ptr %p
  br label %loop
loop:
  %old = phi i8 [%first, %entry], [%new, %loop]
  %n = phi i8 [0, %entry], [%next, %loop]
  store i8 1, ptr %q
  %new = load i8, ptr %p
  %next = add i8 %n, 1
  %more = icmp ult i8 %next, 2
  br i1 %more, label %loop, label %done
done:
  %d = sub i8 %old, %first
  ret i8 %d
}

define i8 @tgt(i64 noundef %i, i64 noundef %j) {
entry:
  br label %loop
loop:
  %n = phi i8 [0, %entry], [%next, %loop]
  %next = add i8 %n, 1
  %more = icmp ult i8 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret i8 0
}
