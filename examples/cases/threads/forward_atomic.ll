; A load may read the store just before it.
; expect: proved

@x = external global i32, align 4

define i32 @src(i32 noundef %v) {
  store atomic i32 %v, ptr @x release, align 4
  %a = load atomic i32, ptr @x acquire, align 4
  ret i32 %a
}

define i32 @tgt(i32 noundef %v) {
  store atomic i32 %v, ptr @x release, align 4
  ret i32 %v
}
