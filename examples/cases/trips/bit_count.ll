; A loop that clears the lowest bit makes as many trips as there are ones.
; expect: proved
; wrong in both: %rest, -1 => %rest, -2
; wrong: [ %ones, %loop ] => [ %left, %loop ]
; wrong in src: %k, 1 => %k, 2

define i32 @src(i32 noundef %x) {
entry:
  %none = icmp eq i32 %x, 0
  br i1 %none, label %done, label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %more, %loop ]
  %rest = phi i32 [ %x, %entry ], [ %less, %loop ]
  %below = add i32 %rest, -1
  %less = and i32 %rest, %below
  %more = add i32 %k, 1
  %end = icmp eq i32 %less, 0
  br i1 %end, label %done, label %loop
done:
  %r = phi i32 [ 0, %entry ], [ %more, %loop ]
  ret i32 %r
}

define i32 @tgt(i32 noundef %x) {
entry:
  %ones = call i32 @llvm.ctpop.i32(i32 %x)
  %none = icmp eq i32 %x, 0
  br i1 %none, label %done, label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %more, %loop ]
  %rest = phi i32 [ %x, %entry ], [ %less, %loop ]
  %left = phi i32 [ %ones, %entry ], [ %fewer, %loop ]
  %below = add i32 %rest, -1
  %less = and i32 %rest, %below
  %more = add i32 %k, 1
  %fewer = sub nsw i32 %left, 1
  %end = icmp sle i32 %fewer, 0
  br i1 %end, label %done, label %loop
done:
  %r = phi i32 [ 0, %entry ], [ %ones, %loop ]
  ret i32 %r
}

declare i32 @llvm.ctpop.i32(i32)
