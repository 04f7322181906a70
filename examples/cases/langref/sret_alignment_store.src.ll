; LangRef Parameter Attributes, sret: accesses to the structure may be assumed properly aligned. opt-22 -passes=infer-
; alignment makes this rewrite.
; expect: proved

define void @f(ptr sret(i32) %p) {
  store i32 1, ptr %p, align 1
  ret void
}
