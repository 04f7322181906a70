; The test moves to the end of the loop, and its first run before the loop.
; expect: proved
; wrong: icmp slt i32 %next, %n => icmp sle i32 %next, %n
; wrong: icmp slt i32 0, %n => icmp slt i32 1, %n
; wrong: [ %next, %body ] => [ %i, %body ]
define void @src(ptr %p, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}

define void @tgt(ptr %p, i32 %n) {
entry:
  %any = icmp slt i32 0, %n
  br i1 %any, label %body, label %done
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %body, label %done
done:
  ret void
}
