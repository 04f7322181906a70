; The source calls itself where the target loops. Long runs must look into the callee too.
; expect: bounded
; flags: --timeout 20

define i32 @src(i32 noundef %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i32 0
step:
  %m = sub i32 %n, 1
  %v = call i32 @src(i32 %m)
  %r = add i32 %v, %n
  ret i32 %r
}

define i32 @tgt(i32 noundef %n) {
entry:
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %r, %step ]
  %i = phi i32 [ %n, %entry ], [ %m, %step ]
  %done = icmp eq i32 %i, 0
  br i1 %done, label %base, label %step
base:
  ret i32 %sum
step:
  %m = sub i32 %i, 1
  %r = add i32 %sum, %i
  br label %loop
}
