; The store goes to the private variable either way.
; expect: proved

@g = internal global i32 0
@h = global i32 0

define i32 @get() {
  %v = load i32, ptr @g
  ret i32 %v
}

define i32 @f(i1 noundef %c) {
  %q = getelementptr i8, ptr @g, i64 0
  %p = select i1 %c, ptr @g, ptr %q
  store i32 1, ptr %p
  %v = load i32, ptr @h
  ret i32 %v
}
