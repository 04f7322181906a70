; The promise may hold only where the source makes the call, but a `speculatable` call is never undefined.
; expect: unknown

declare i16 @cheap(ptr) nounwind speculatable willreturn memory(none)

define i16 @src(ptr noundef %p, i1 noundef %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %v = call i16 @cheap(ptr captures(none) %p)
  ret i16 %v
else:
  ret i16 0
}

define i16 @tgt(ptr noundef %p, i1 noundef %c) {
  %v = call i16 @cheap(ptr captures(none) %p)
  %r = select i1 %c, i16 %v, i16 0
  ret i16 %r
}
