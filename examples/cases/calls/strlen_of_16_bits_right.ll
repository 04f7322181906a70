; Right. Here `size_t` has 16 bits.
; expect: unknown
target datalayout = "e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16"
target triple = "msp430"

@text = constant [4 x i8] c"abc\00"

declare i16 @strlen(ptr)

define i16 @src() {
  %n = call i16 @strlen(ptr @text)
  ret i16 %n
}

define i16 @tgt() {
  ret i16 3
}
