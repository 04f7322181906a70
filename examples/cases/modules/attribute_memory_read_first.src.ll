; The bytes that are said to be initialised are read before.
; expect: refuted

@count = global i32 0

define internal i32 @get(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @find(ptr %p, ptr %out) {
entry:
  br label %loop
loop:
  %q = phi ptr [ %p, %entry ], [ %next, %loop ]
  %v = call i32 @get(ptr %q)
  %next = getelementptr i8, ptr %q, i64 4
  %more = icmp ne i32 %v, 0
  br i1 %more, label %loop, label %done
done:
  %old = load i32, ptr %out
  store i32 %old, ptr %out
  ret i32 %v
}
