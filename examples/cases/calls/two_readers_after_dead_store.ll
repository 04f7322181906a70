; Each call of the source answers as the target's call that sees the same memory, and not as the one before it.
; expect: proved
@g = external global i64
declare i8 @peek(ptr) nounwind willreturn memory(argmem: read)

define i8 @src(i32 noundef %x) {
  store i16 69, ptr @g
  store i32 %x, ptr @g
  %first = call i8 @peek(ptr @g)
  %wide = zext i8 %first to i64
  store i64 %wide, ptr @g
  %second = call i8 @peek(ptr @g)
  ret i8 %second
}

define i8 @tgt(i32 noundef %x) {
  store i32 %x, ptr @g
  %first = call i8 @peek(ptr @g)
  %wide = zext i8 %first to i64
  store i64 %wide, ptr @g
  %second = call i8 @peek(ptr @g)
  ret i8 %second
}
