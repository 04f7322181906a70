; expect: proved
; flags: --assume whole-undef
; passes: slsr
; The result comes to use `%s` twice, which is more values if just one of its bits is undef.
define i2 @f(i2 noundef %b, i2 %s, ptr noundef %p) {
  %twice = shl i2 %s, 1
  %first = add i2 %b, %twice
  store i2 %first, ptr %p
  %thrice = mul i2 %s, -1
  %second = add i2 %b, %thrice
  ret i2 %second
}
