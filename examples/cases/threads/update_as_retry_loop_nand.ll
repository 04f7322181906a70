; The same for `nand`, with a stronger ordering.
; expect: proved
define noundef i32 @src(ptr noundef %p, i32 noundef %v) {
  %old = atomicrmw nand ptr %p, i32 %v monotonic, align 4
  ret i32 %old
}

define noundef i32 @tgt(ptr noundef %p, i32 noundef %v) {
entry:
  %first = load atomic i32, ptr %p monotonic, align 4
  br label %retry
retry:
  %guess = phi i32 [ %first, %entry ], [ %old, %retry ]
  %both = and i32 %guess, %v
  %new = xor i32 %both, -1
  %pair = cmpxchg weak ptr %p, i32 %guess, i32 %new acquire acquire, align 4
  %old = extractvalue { i32, i1 } %pair, 0
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %retry
done:
  ret i32 %old
}
