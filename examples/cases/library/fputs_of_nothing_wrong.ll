; The result may be any number that is not negative.
; expect: unknown
; reason: the result of `fputs`

@e = constant [1 x i8] zeroinitializer
declare i32 @fputs(ptr, ptr)

define i32 @src(ptr noundef %s) {
  ret i32 0
}

define i32 @tgt(ptr noundef %s) {
  %r = call i32 @fputs(ptr @e, ptr %s)
  ret i32 %r
}
