; expect: proved
declare i8 @hash(i8) memory(none)

define i8 @src(i8 noundef %x) {
  %first = freeze i1 poison
  %a = select i1 %first, i8 %x, i8 7
  %b = select i1 %first, i8 7, i8 %x
  %ha = call i8 @hash(i8 %a)
  %hb = call i8 @hash(i8 %b)
  %r = or i8 %ha, %hb
  ret i8 %r
}

define i8 @tgt(i8 noundef %x) {
  %ha = call i8 @hash(i8 %x)
  %hb = call i8 @hash(i8 7)
  %r = or i8 %ha, %hb
  ret i8 %r
}
