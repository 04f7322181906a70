; Two branches become one select. `or` would let the second condition's poison through.
; expect: proved
; wrong: select i1 %a, i1 true, i1 %b => or i1 %a, %b
; wrong: i32 %x, i32 %y => i32 %y, i32 %x
define i32 @src(i32 %x, i32 %y) {
entry:
  %a = icmp eq i32 %x, 3
  br i1 %a, label %done, label %second
second:
  %b = icmp ult i32 %y, 9
  br i1 %b, label %done, label %other
other:
  br label %done
done:
  %r = phi i32 [ %x, %entry ], [ %x, %second ], [ %y, %other ]
  ret i32 %r
}

define i32 @tgt(i32 %x, i32 %y) {
  %a = icmp eq i32 %x, 3
  %b = icmp ult i32 %y, 9
  %either = select i1 %a, i1 true, i1 %b
  %r = select i1 %either, i32 %x, i32 %y
  ret i32 %r
}
