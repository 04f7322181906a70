define i16 @f(<4 x i8> %x) {
  %1 = bitcast <4 x i8> %x to i32
  %local.0.extract.trunc = trunc i32 %1 to i16
  ret i16 %local.0.extract.trunc
}
