; A pointer that was loaded before a local got out does not point into it.
; expect: proved
; wrong: store i32 %v, ptr %late\n  %w = load i32, ptr %a => store i32 %v, ptr %late\n  %w = add i32 1, 0
define i32 @src(ptr %p) {
  %a = alloca i32
  %early = load ptr, ptr %p
  call void @keep(ptr %a)
  %late = load ptr, ptr %p
  store i32 1, ptr %a
  store i32 2, ptr %early
  %v = load i32, ptr %a
  %next = add i32 %v, 1
  store i32 %next, ptr %late
  %w = load i32, ptr %a
  ret i32 %w
}

define i32 @tgt(ptr %p) {
  %a = alloca i32
  %early = load ptr, ptr %p
  call void @keep(ptr %a)
  %late = load ptr, ptr %p
  store i32 1, ptr %a
  store i32 2, ptr %early
  %v = add i32 1, 1
  store i32 %v, ptr %late
  %w = load i32, ptr %a
  ret i32 %w
}

declare void @keep(ptr)
