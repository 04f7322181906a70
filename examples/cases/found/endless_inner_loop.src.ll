; expect: refuted
; flags: --assume llvm
; passes: indvars
; The outer loop is left at once, although the inner one may never end.
define void @f(i1 %c) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ 1, %latch ]
  %more = icmp ult i32 %i, 1
  br i1 %more, label %inner, label %done
inner:
  br i1 %c, label %inner, label %latch
latch:
  br label %outer
done:
  ret void
}
