; Wrong. The linker may pick a copy of `@g` that still returns undef, where this one was refined to 0.
; expect: unknown
; reason: linker
define linkonce_odr i8 @g() {
  ret i8 0
}

define i8 @src() {
  %result = call i8 @g()
  %bit = and i8 %result, 1
  ret i8 %bit
}

define i8 @tgt() {
  %result = call i8 @g()
  ret i8 %result
}
