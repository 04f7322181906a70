; LangRef 'absolute_symbol' Metadata: the target newly says that the address of @g is below 256.
; expect: refuted
@g = external global i8

define i64 @f() {
  %v = ptrtoint ptr @g to i64
  ret i64 %v
}
