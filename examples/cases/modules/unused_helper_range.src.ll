; The target no longer calls the helper, so nothing shows that its new range is true.
; expect: refuted

define internal i32 @h(i32 %x) memory(none) nounwind willreturn "target-features"="+avx" {
  %m = mul i32 %x, 77773
  %c = icmp eq i32 %m, 123456789
  %z = zext i1 %c to i32
  ret i32 %z
}

define i32 @f(i32 noundef %x) {
  %r = call i32 @h(i32 %x)
  ret i32 %r
}
