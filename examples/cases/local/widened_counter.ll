; The counter becomes 64 bits wide, and its test an equality. Both need invariants.
; expect: proved
; wrong: icmp sgt i32 %n, 0 => icmp sge i32 %n, 0
; wrong: icmp ne i64 %next, %count => icmp ne i64 %i, %count
; wrong: add nuw nsw i64 %i, 1 => add nuw nsw i64 %i, 2
define void @src(ptr %p, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %body, label %done
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %wide = sext i32 %i to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  store i32 7, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %body, label %done
done:
  ret void
}

define void @tgt(ptr %p, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  %count = zext i32 %n to i64
  br i1 %any, label %body, label %done
body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %at = getelementptr inbounds nuw i32, ptr %p, i64 %i
  store i32 7, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %count
  br i1 %more, label %body, label %done
done:
  ret void
}
