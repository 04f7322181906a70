$g = comdat largest
@g = weak_odr global i32 1, comdat

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
