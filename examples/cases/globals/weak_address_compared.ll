; The definition that takes the place of a weak one may be an alias.
; expect: unknown
; reason: may overlap

@a = weak global i32 0
@b = external global i32

define i1 @src() {
  %c = icmp eq ptr @a, @b
  ret i1 %c
}

define i1 @tgt() {
  ret i1 false
}
