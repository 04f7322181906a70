; expect: unknown
; reason: later accesses find
; The rewrite is right if the volatile load gives the undef that is there.
define i32 @src() {
  %local = alloca i32
  %seen = load volatile i32, ptr %local
  store i32 %seen, ptr %local
  %old = load i32, ptr %local
  ret i32 %old
}
define i32 @tgt() {
  %local = alloca i32
  %seen = load volatile i32, ptr %local
  %old = load i32, ptr %local
  ret i32 %old
}
