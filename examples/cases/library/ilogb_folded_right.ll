; LLVM works out the result, and leaves the call.
; expect: unknown
; reason: taken for an unknown function

declare i32 @ilogb(double)

define i32 @src() {
  %r = call i32 @ilogb(double 8.0)
  ret i32 %r
}

define i32 @tgt() {
  %r = call i32 @ilogb(double 8.0)
  ret i32 3
}
