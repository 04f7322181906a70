@a = global i32 0
@b = global i32 0
define i8 @f(ptr %from, i8 %x, ptr %to) {
  store i8 %x, ptr %from, align 1
  %1 = load i32, ptr %from, align 1
  store i32 %1, ptr %to, align 1
  %second = getelementptr i8, ptr %to, i64 1
  %r = load i8, ptr %second, align 1
  ret i8 %r
}
