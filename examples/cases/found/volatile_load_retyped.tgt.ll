define float @f(i32 %x) {
  %local = alloca i32, align 4
  store i32 %x, ptr %local, align 4
  %local.0.r = load volatile i32, ptr %local, align 4
  %1 = bitcast i32 %local.0.r to float
  ret float %1
}
