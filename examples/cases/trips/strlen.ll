; A loop that looks for the first zero is `strlen`.
; expect: proved
; wrong in src: eq i8 %c, 0 => eq i8 %c, 10
; wrong in src: add i64 %i, 1 => add i64 %i, 2
; wrong in src: ret i64 %i => ret i64 %next
; wrong in src: [ 0, %entry ] => [ 1, %entry ]

define i64 @src(ptr noundef %s) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i8, ptr %s, i64 %i
  %c = load i8, ptr %p, align 1
  %next = add i64 %i, 1
  %end = icmp eq i8 %c, 0
  br i1 %end, label %done, label %loop
done:
  ret i64 %i
}

define i64 @tgt(ptr noundef %s) {
  %n = call i64 @strlen(ptr %s)
  ret i64 %n
}

declare i64 @strlen(ptr)
