; How a result is extended is part of the calling convention.
; expect: refuted

define i8 @src() {
  %r = call zeroext i8 @z()
  ret i8 %r
}

define i8 @tgt() {
  %r = call signext i8 @z()
  ret i8 %r
}

declare i8 @z()
