; The store may go to the other variable.
; expect: refuted

@g = internal global i32 0
@h = global i32 0

define i32 @get() {
  %v = load i32, ptr @g
  ret i32 %v
}

define i32 @f(i1 noundef %c) {
  %q = freeze ptr @h
  %p = select i1 %c, ptr @g, ptr %q
  store i32 1, ptr %p
  %v = load i32, ptr @h
  ret i32 %v
}
