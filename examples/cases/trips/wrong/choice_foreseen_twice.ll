; The source's one choice cannot stand for `%f` on one path and for `%g` on the other.
; expect: refuted

define i1 @src(i1 noundef %z) {
  %r = freeze i1 poison
  %both = and i1 %r, %z
  br i1 %both, label %one, label %other
one:
  ret i1 false
other:
  ret i1 false
}

define i1 @tgt(i1 noundef %z) {
  %s = select i1 %z, i1 poison, i1 false
  %f = freeze i1 %s
  %g = freeze i1 poison
  %not = xor i1 %f, true
  %a = and i1 %not, %g
  %b = and i1 %a, %z
  ret i1 %b
}
