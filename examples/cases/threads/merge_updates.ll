; Two additions may become one.
; expect: proved

@x = external global i32, align 4

define i32 @src(i32 noundef %v) {
  %a = atomicrmw add ptr @x, i32 1 monotonic, align 4
  %b = atomicrmw add ptr @x, i32 %v monotonic, align 4
  ret i32 %b
}

define i32 @tgt(i32 noundef %v) {
  %w = add i32 %v, 1
  %a = atomicrmw add ptr @x, i32 %w monotonic, align 4
  %b = add i32 %a, 1
  ret i32 %b
}
