; A byte value is frozen bit by bit, so the defined half keeps its value beside a poison half.
; expect: proved
define i8 @src(i8 noundef %x) {
  ret i8 %x
}

define i8 @tgt(i8 noundef %x) {
  %v = insertelement <2 x i8> poison, i8 %x, i64 0
  %b = bitcast <2 x i8> %v to b16
  %f = freeze b16 %b
  %w = bitcast b16 %f to <2 x i8>
  %r = extractelement <2 x i8> %w, i64 0
  ret i8 %r
}
