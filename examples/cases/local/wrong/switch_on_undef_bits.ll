; A `switch` on a value with undef bits is undefined, even if it misses every case.
; expect: refuted

define i8 @src(i8 noundef %x) {
  ret i8 0
}

define i8 @tgt(i8 noundef %x) {
  %v = or i8 undef, 1
  switch i8 %v, label %done [i8 0, label %zero]
zero:
  ret i8 1
done:
  ret i8 0
}
