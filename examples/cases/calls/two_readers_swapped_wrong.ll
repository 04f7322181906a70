; expect: refuted
@g = external global i64
declare i8 @peek(ptr) nounwind willreturn memory(argmem: read)

define i8 @src(i32 noundef %x) {
  store i16 69, ptr @g
  store i32 %x, ptr @g
  %first = call i8 @peek(ptr @g)
  store i64 5, ptr @g
  %second = call i8 @peek(ptr @g)
  ret i8 %second
}

define i8 @tgt(i32 noundef %x) {
  store i32 %x, ptr @g
  %first = call i8 @peek(ptr @g)
  store i64 5, ptr @g
  %second = call i8 @peek(ptr @g)
  ret i8 %first
}
