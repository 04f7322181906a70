; Callers could merge two calls of a function that only reads, but not two acquires.
; expect: unknown

define i32 @src(ptr %p) {
  %x = load atomic i32, ptr %p acquire, align 4
  ret i32 %x
}

define i32 @tgt(ptr %p) memory(argmem: read) {
  %x = load atomic i32, ptr %p acquire, align 4
  ret i32 %x
}
