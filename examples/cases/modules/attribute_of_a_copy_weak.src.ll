; Not if a linker may put another function in its place.
; expect: refuted

@g = global i8 0

define weak i8 @peek(i8 noundef %x) {
  %v = load i8, ptr @g
  %r = add i8 %v, %x
  ret i8 %r
}

define void @f(i8 noundef %x) {
  store i8 1, ptr @g
  %r = call i8 @peek(i8 %x)
  ret void
}
