@a = global [16 x i8] zeroinitializer
define i8 @f(ptr %p, i8 %x) {
  store i8 %x, ptr %p, align 1
  ret i8 %x
}
