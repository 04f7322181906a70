; An `atomicrmw` is expanded to a loop that starts from an atomic load.
; expect: proved
define noundef i32 @src(ptr noundef %p, i32 noundef %v) {
  %old = atomicrmw max ptr %p, i32 %v monotonic, align 4
  ret i32 %old
}

define noundef i32 @tgt(ptr noundef %p, i32 noundef %v) {
entry:
  %first = load atomic i32, ptr %p monotonic, align 4
  br label %retry
retry:
  %guess = phi i32 [ %first, %entry ], [ %old, %retry ]
  %less = icmp slt i32 %guess, %v
  %new = select i1 %less, i32 %v, i32 %guess
  %pair = cmpxchg weak ptr %p, i32 %guess, i32 %new monotonic monotonic, align 4
  %old = extractvalue { i32, i1 } %pair, 0
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %retry
done:
  ret i32 %old
}
