; FreeBSD has `fls`.
; expect: proved
target triple = "x86_64-unknown-freebsd"
declare i32 @fls(i32)

define i32 @src() {
  %r = call i32 @fls(i32 8)
  ret i32 %r
}

define i32 @tgt() {
  ret i32 4
}
