; The lanes of a `select` come of one use of its undef condition, but not after one of them is put in again.
; expect: refuted

define i16 @src(i1 %c) {
  %v = select i1 %c, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 1>
  %r = bitcast <2 x i8> %v to i16
  ret i16 %r
}

define i16 @tgt(i1 %c) {
  %v = select i1 %c, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 1>
  %a = extractelement <2 x i8> %v, i32 0
  %w = insertelement <2 x i8> %v, i8 %a, i32 0
  %r = bitcast <2 x i8> %w to i16
  ret i16 %r
}
