; A call that reads inaccessible memory may not say that it reads none.
; expect: refuted

define i8 @src() {
  %x = call i8 @f() memory(inaccessiblemem: read)
  ret i8 %x
}

define i8 @tgt() {
  %x = call i8 @f() memory(none)
  ret i8 %x
}

declare i8 @f() nounwind willreturn
