; A lane that is off is poison, so it may be divided by 1.
; expect: proved
declare <2 x i8> @llvm.masked.udiv.v2i8(<2 x i8>, <2 x i8>, <2 x i1>)

define <2 x i8> @src(<2 x i8> noundef %a, <2 x i8> noundef %b, <2 x i1> noundef %m) {
  %r = call <2 x i8> @llvm.masked.udiv.v2i8(<2 x i8> %a, <2 x i8> %b, <2 x i1> %m)
  ret <2 x i8> %r
}

define <2 x i8> @tgt(<2 x i8> noundef %a, <2 x i8> noundef %b, <2 x i1> noundef %m) {
  %d = select <2 x i1> %m, <2 x i8> %b, <2 x i8> splat (i8 1)
  %r = udiv <2 x i8> %a, %d
  ret <2 x i8> %r
}
