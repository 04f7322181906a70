; Memory holds `select undef, 1, 2`, which is never 3, although each of its two bits may be set.
; expect: bounded

define void @src(ptr noalias %p, ptr noalias %q, i32 noundef %n) {
entry:
  store i8 1, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  store i8 %v, ptr %q
  %u = select i1 undef, i8 1, i8 2
  store i8 %u, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt(ptr noalias %p, ptr noalias %q, i32 noundef %n) {
entry:
  store i8 1, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  %w = load i8, ptr %p
  %both = or i8 %v, %w
  %late = icmp ugt i32 %i, 100000
  %r = select i1 %late, i8 %both, i8 %v
  store i8 %r, ptr %q
  %u = select i1 undef, i8 1, i8 2
  store i8 %u, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
