; The function divides by its argument, so callers may not speculate it.
; expect: unsupported

define i32 @src(i32 %x) memory(none) nounwind willreturn {
  %r = udiv i32 1, %x
  ret i32 %r
}

define i32 @tgt(i32 %x) memory(none) nounwind willreturn speculatable {
  %r = udiv i32 1, %x
  ret i32 %r
}
