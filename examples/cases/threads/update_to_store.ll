; An exchange continues a release sequence, and a store ends it.
; expect: refuted

@x = external global i32, align 4

define i32 @src(i32 noundef %v) {
  %a = atomicrmw xchg ptr @x, i32 1 monotonic, align 4
  ret i32 0
}

define i32 @tgt(i32 noundef %v) {
  store atomic i32 1, ptr @x monotonic, align 4
  ret i32 0
}
