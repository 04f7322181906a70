; The factor that the equation is split on has no unknown but the address of a global.
; expect: refuted

@g = global i8 0

define i64 @src(i64 noundef %n) {
  %a = ptrtoint ptr @g to i64
  %b = lshr i64 %a, 63
  %m = mul i64 %b, %n
  ret i64 %m
}

define i64 @tgt(i64 noundef %n) {
  %a = ptrtoint ptr @g to i64
  %b = lshr i64 %a, 63
  %m = mul i64 %b, %n
  %r = add i64 %m, %b
  %s = mul i64 %r, %n
  %t = add i64 %s, 1
  ret i64 %t
}
