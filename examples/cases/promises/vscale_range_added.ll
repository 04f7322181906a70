; The target is undefined on a machine with longer vectors.
; expect: unsupported

define i32 @src() {
  ret i32 1
}

define i32 @tgt() vscale_range(1,1) {
  ret i32 1
}
