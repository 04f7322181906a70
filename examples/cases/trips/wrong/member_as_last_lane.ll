; A struct is no scalar, so a claim about its first member says nothing of the second.
; expect: refuted

define { i32, i32 } @src(i32 noundef %a, i32 noundef %b) {
entry:
  %u = insertvalue { i32, i32 } poison, i32 %a, 0
  %v = insertvalue { i32, i32 } %u, i32 %b, 1
  br label %loop
loop:
  %s = phi { i32, i32 } [ %v, %entry ], [ %t, %loop ]
  %x = call i32 @next()
  %w = insertvalue { i32, i32 } poison, i32 %x, 0
  %t = insertvalue { i32, i32 } %w, i32 %b, 1
  %c = icmp eq i32 %x, 0
  br i1 %c, label %done, label %loop
done:
  ret { i32, i32 } %s
}

define { i32, i32 } @tgt(i32 noundef %a, i32 noundef %b) {
entry:
  %u = insertvalue { i32, i32 } poison, i32 %b, 0
  %v = insertvalue { i32, i32 } %u, i32 %a, 1
  br label %loop
loop:
  %s = phi { i32, i32 } [ %v, %entry ], [ %t, %loop ]
  %x = call i32 @next()
  %w = insertvalue { i32, i32 } poison, i32 %b, 0
  %t = insertvalue { i32, i32 } %w, i32 %x, 1
  %c = icmp eq i32 %x, 0
  br i1 %c, label %done, label %loop
done:
  %y = extractvalue { i32, i32 } %s, 1
  %r = insertvalue { i32, i32 } %s, i32 %y, 0
  ret { i32, i32 } %r
}

declare i32 @next()
