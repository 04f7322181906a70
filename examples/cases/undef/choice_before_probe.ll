; Whichever global the source picks, it writes one; each byte alone could be matched.
; expect: refuted

define void @src() {
  %c = freeze i1 poison
  %p = select i1 %c, ptr @a, ptr @b
  store i8 1, ptr %p
  ret void
}

define void @tgt() {
  ret void
}

@a = global i8 0
@b = global i8 0
