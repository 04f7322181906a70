; The sum stays in a variable, and is stored once.
; expect: proved
; wrong: store i32 %sum, ptr %total => store i32 %old, ptr %total
; wrong: store i32 %sum, ptr %total => store i32 %sum, ptr %p
; wrong: [ %first, %entry ] => [ 0, %entry ]
define void @src(ptr noalias %total, ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %v = load i32, ptr %at
  store i32 0, ptr %at
  %old = load i32, ptr %total
  %sum = add i32 %old, %v
  store i32 %sum, ptr %total
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt(ptr noalias %total, ptr %p, i64 %n) {
entry:
  %first = load i32, ptr %total
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = phi i32 [ %first, %entry ], [ %sum, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %v = load i32, ptr %at
  store i32 0, ptr %at
  %sum = add i32 %old, %v
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  store i32 %sum, ptr %total
  ret void
}
