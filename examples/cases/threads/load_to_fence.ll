; A load and an acquire fence do all that an acquire load does.
; expect: proved

@x = external global i32, align 4

define i32 @src(i32 noundef %v) {
  %a = load atomic i32, ptr @x acquire, align 4
  ret i32 %a
}

define i32 @tgt(i32 noundef %v) {
  %a = load atomic i32, ptr @x monotonic, align 4
  fence acquire
  ret i32 %a
}
