; The target keeps in a variable what the source loads on each trip.
; expect: proved
; wrong: [ %first, %entry ] => [ 0, %entry ]
; wrong: [ %next, %loop ] => [ %v, %loop ]
define void @src(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %v = load i32, ptr %p
  %next = add i32 %v, 1
  store i32 %next, ptr %p
  %more = icmp ult i32 %v, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt(ptr %p, i32 %n) {
entry:
  %first = load i32, ptr %p
  br label %loop
loop:
  %v = phi i32 [ %first, %entry ], [ %next, %loop ]
  %next = add i32 %v, 1
  store i32 %next, ptr %p
  %more = icmp ult i32 %v, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
