; Wrong. The linker may pick a copy that is less aligned.
; expect: refuted
@t = linkonce_odr global [4 x i64] zeroinitializer
define i64 @src() {
  %v = load i64, ptr @t, align 8
  ret i64 %v
}

define i64 @tgt() {
  %v = load i64, ptr @t, align 16
  ret i64 %v
}
