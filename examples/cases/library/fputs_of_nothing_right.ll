; Zero is one of the results that C allows.
; expect: proved

@e = constant [1 x i8] zeroinitializer
declare i32 @fputs(ptr, ptr)

define i32 @src(ptr noundef %s) {
  %r = call i32 @fputs(ptr @e, ptr %s)
  ret i32 %r
}

define i32 @tgt(ptr noundef %s) {
  ret i32 0
}
