; A loop that is reached twice writes memory each time.
; expect: refuted

define i8 @src(ptr %p, i1 noundef %c, i8 noundef %n) {
entry:
  br label %outer
outer:
  %j = phi i8 [0, %entry], [%j1, %latch]
  %before = load i8, ptr %p
  br label %inner
inner:
  %i = phi i8 [0, %outer], [%i1, %body]
  %more = icmp ult i8 %i, %j
  br i1 %more, label %body, label %latch
body:
  store i8 %i, ptr %p
  %i1 = add i8 %i, 1
  br label %inner
latch:
  %j1 = add i8 %j, 1
  %again = icmp ult i8 %j1, %n
  br i1 %again, label %outer, label %done
done:
  %after = load i8, ptr %p
  ret i8 %after
}

define i8 @tgt(ptr %p, i1 noundef %c, i8 noundef %n) {
entry:
  br label %outer
outer:
  %j = phi i8 [0, %entry], [%j1, %latch]
  %before = load i8, ptr %p
  br label %inner
inner:
  %i = phi i8 [0, %outer], [%i1, %body]
  %more = icmp ult i8 %i, %j
  br i1 %more, label %body, label %latch
body:
  store i8 %i, ptr %p
  %i1 = add i8 %i, 1
  br label %inner
latch:
  %j1 = add i8 %j, 1
  %again = icmp ult i8 %j1, %n
  br i1 %again, label %outer, label %done
done:
  ret i8 %before
}
