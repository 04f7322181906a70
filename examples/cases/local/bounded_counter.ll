; Ranges and known bits that hold round a loop allow new flags.
; expect: proved
; wrong: %i, 20 => %i, 20\n  %more.bits = shl nsw i32 %i, 21\n  %defined = udiv i32 1, %more.bits
; wrong: disjoint i32 %i, 1 => disjoint i32 %i, 1\n  %two = or disjoint i32 %i, 2\n  %defined = udiv i32 1, %two
define void @src() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 4, %entry ], [ %next, %loop ]
  %odd = add i32 %i, 1
  %big = shl i32 %i, 20
  call void @use(i32 %odd, i32 %big)
  %next = add i32 %i, 2
  %more = icmp ult i32 %next, 2048
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 4, %entry ], [ %next, %loop ]
  %odd = or disjoint i32 %i, 1
  %big = shl nuw nsw i32 %i, 20
  call void @use(i32 %odd, i32 %big)
  %next = add i32 %i, 2
  %more = icmp ult i32 %next, 2048
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @use(i32, i32)
