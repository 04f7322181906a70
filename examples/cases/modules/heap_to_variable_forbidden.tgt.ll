@slot = internal thread_local global i32 undef, align 4

define i32 @f(i32 noundef %x) memory(none) {
  store i32 %x, ptr @slot, align 4
  %v = load i32, ptr @slot, align 4
  ret i32 %v
}
