; The sum may overflow, and so create poison.
; expect: unsupported

define i32 @src(i32 %x) {
  %r = add nsw i32 1, %x
  ret i32 %r
}

define i32 @tgt(i32 %x) nocreateundeforpoison {
  %r = add nsw i32 1, %x
  ret i32 %r
}
