; Two racing loads may differ, and the target then returns a value that no thread wrote.
; expect: refuted

define i32 @src(ptr %p, ptr %q) {
  %v = load atomic i32, ptr %p unordered, align 4
  %w = load atomic i32, ptr %q unordered, align 4
  ret i32 %v
}

define i32 @tgt(ptr %p, ptr %q) {
  %v = load atomic i32, ptr %p unordered, align 4
  %w = load atomic i32, ptr %p unordered, align 4
  %c = icmp eq i32 %v, %w
  %r = select i1 %c, i32 %v, i32 12345
  ret i32 %r
}
