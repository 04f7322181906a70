; Values may change around a convergent call, but not the control that leads to it.
; expect: proved
; wrong: %r = call => br i1 %odd, label %one, label %two\none:\n  %q = call i32 @vote(i32 %twice)\n  br label %latch\ntwo:\n  %r = call
define void @src(i32 noundef %x, i1 noundef %odd) convergent {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %twice = mul i32 %i, 2
  %r = call i32 @vote(i32 %twice)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %x
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt(i32 noundef %x, i1 noundef %odd) convergent {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %twice = shl i32 %i, 1
  %r = call i32 @vote(i32 %twice)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %x
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare i32 @vote(i32) convergent
