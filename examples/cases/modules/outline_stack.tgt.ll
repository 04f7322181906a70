define internal i32 @n() {
  ret i32 1
}

define i32 @f(i32 noundef %x) {
  %a = alloca i32
  %r = call i32 @n()
  %m = mul i32 %x, 77773
  %c = icmp eq i32 %m, 123456789
  br i1 %c, label %y, label %o
y:
  store i32 1, ptr %a
  br label %o
o:
  ret i32 %r
}
