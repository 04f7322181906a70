; Code moves into a new function, whose attributes are true.
; expect: proved

define void @f(ptr noundef %p, i32 %x) {
  store i32 %x, ptr %p
  ret void
}
