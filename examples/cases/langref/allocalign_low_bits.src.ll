; LangRef Parameter Attributes, allocalign: the result is null or aligned to 64, so its low bits are 0. opt-22
; -passes=instcombine makes this rewrite.
; expect: proved
declare ptr @g(i64 allocalign)

define i64 @f() {
  %p = call ptr @g(i64 64)
  %i = ptrtoint ptr %p to i64
  %a = and i64 %i, 63
  ret i64 %a
}
