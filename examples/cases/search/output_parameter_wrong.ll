; The difference needs a callee that fills in a local, and one that gives a rare result, both on a late trip.
; expect: refuted

define i32 @src() {
entry:
  %out = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %again ]
  %status = call i32 @read(ptr %out)
  %is.late = icmp eq i32 %i, 9
  br i1 %is.late, label %last, label %again
again:
  %next = add i32 %i, 1
  %failed = icmp slt i32 %status, 0
  br i1 %failed, label %exit, label %loop
last:
  %got = load i32, ptr %out
  %is.end = icmp eq i32 %status, 4711
  %is.large = icmp sgt i32 %got, 1000
  %both = and i1 %is.end, %is.large
  %r = zext i1 %both to i32
  ret i32 %r
exit:
  ret i32 0
}

define i32 @tgt() {
entry:
  %out = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %again ]
  %status = call i32 @read(ptr %out)
  %is.late = icmp eq i32 %i, 9
  br i1 %is.late, label %last, label %again
again:
  %next = add i32 %i, 1
  %failed = icmp slt i32 %status, 0
  br i1 %failed, label %exit, label %loop
last:
  %got = load i32, ptr %out
  %is.end = icmp eq i32 %status, 4711
  %is.large = icmp sge i32 %got, 1000
  %both = and i1 %is.end, %is.large
  %r = zext i1 %both to i32
  ret i32 %r
exit:
  ret i32 0
}

declare i32 @read(ptr captures(none))
