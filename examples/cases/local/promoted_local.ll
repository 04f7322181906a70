; A local that is only loaded and stored is a variable.
; expect: proved
; wrong: [ %x, %entry ] => [ 0, %entry ]
; wrong: ret i32 %sum => ret i32 %x
define i32 @src(i32 %x) {
entry:
  %slot = alloca i32
  store i32 %x, ptr %slot
  br label %loop
loop:
  %v = load i32, ptr %slot
  %step = call i32 @step()
  %sum = add i32 %v, %step
  store i32 %sum, ptr %slot
  %more = icmp ne i32 %step, 0
  br i1 %more, label %loop, label %done
done:
  %r = load i32, ptr %slot
  ret i32 %r
}

define i32 @tgt(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %sum, %loop ]
  %step = call i32 @step()
  %sum = add i32 %v, %step
  %more = icmp ne i32 %step, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

declare i32 @step()
