; Each lane of the target is that of some use of `%v`, but not both of the same one.
; expect: refuted

define i2 @src(i1 %c) {
  %v = select i1 %c, <2 x i1> <i1 0, i1 1>, <2 x i1> <i1 1, i1 0>
  %w = xor <2 x i1> %v, zeroinitializer
  %r = bitcast <2 x i1> %w to i2
  ret i2 %r
}

define i2 @tgt(i1 %c) {
  %v = select i1 %c, <2 x i1> <i1 0, i1 1>, <2 x i1> <i1 1, i1 0>
  %w = and <2 x i1> %v, %v
  %r = bitcast <2 x i1> %w to i2
  ret i2 %r
}
