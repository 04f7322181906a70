; The one allocation of the target stands for the last of the source, not the first.
; expect: unknown
; reason: which of the allocations fails

declare ptr @malloc(i64)

define i8 @src() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %p = call ptr @malloc(i64 1)
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, 1
  br i1 %more, label %loop, label %done
done:
  store i8 0, ptr %p
  ret i8 0
}

define i8 @tgt() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %p = call ptr @malloc(i64 1)
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, 0
  br i1 %more, label %loop, label %done
done:
  store i8 0, ptr %p
  ret i8 0
}
