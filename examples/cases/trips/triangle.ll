; A sum of the counter has a closed form, which needs one more bit.
; expect: proved
; wrong: lshr i33 %twice, 1 => lshr i33 %twice, 2
; wrong: add i32 %n, -1 => add i32 %n, 1
; wrong: mul i33 => mul nuw i33

define i32 @src(i32 noundef %n) {
entry:
  %none = icmp eq i32 %n, 0
  br i1 %none, label %done, label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %i
  %next = add nuw i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %r = phi i32 [ 0, %entry ], [ %more, %loop ]
  ret i32 %r
}

define i32 @tgt(i32 noundef %n) {
  %last = add i32 %n, -1
  %a = zext i32 %n to i33
  %b = zext i32 %last to i33
  %twice = mul i33 %a, %b
  %half = lshr i33 %twice, 1
  %r = trunc i33 %half to i32
  ret i32 %r
}
