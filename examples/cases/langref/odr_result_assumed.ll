; LangRef Linkage Types, linkonce_odr: the linker may pick a less refined copy of @g, such as ret (freeze poison). The
; source then returns at most 7 and the target anything.
; expect: unknown
define linkonce_odr i32 @g() {
  ret i32 0
}

define i32 @src() {
  %x = call i32 @g()
  %y = call i32 @g()
  %r = and i32 %y, 7
  ret i32 %r
}

define i32 @tgt() {
  %y = call i32 @g()
  ret i32 %y
}
