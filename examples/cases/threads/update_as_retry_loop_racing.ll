; The loop starts from a plain load, which is undef beside another update.
; expect: refuted
define noundef i32 @src(ptr noundef %p, i32 noundef %v) {
  %old = atomicrmw add ptr %p, i32 %v monotonic, align 4
  ret i32 %old
}

define noundef i32 @tgt(ptr noundef %p, i32 noundef %v) {
entry:
  %first = load i32, ptr %p, align 4
  br label %retry
retry:
  %guess = phi i32 [ %first, %entry ], [ %old, %retry ]
  %new = add i32 %guess, %v
  %pair = cmpxchg weak ptr %p, i32 %guess, i32 %new monotonic monotonic, align 4
  %old = extractvalue { i32, i1 } %pair, 0
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %retry
done:
  ret i32 %old
}
