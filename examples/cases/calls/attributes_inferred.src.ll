; Right, since LLVM knows what `htonl` does, so it must not be refuted.
; expect: unknown
; reason: declaration

declare i32 @htonl(i32)

define i32 @swap(i32 %x) {
  %r = call i32 @htonl(i32 %x)
  ret i32 %r
}
