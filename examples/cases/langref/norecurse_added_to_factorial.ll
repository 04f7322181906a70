; LangRef Function Attributes, norecurse: the function calls itself for every %n but 0.
; expect: refuted
define i32 @src(i32 %n) {
  %c = icmp eq i32 %n, 0
  br i1 %c, label %z, label %r
r:
  %m = sub i32 %n, 1
  %v = call i32 @src(i32 %m)
  %w = mul i32 %v, %n
  ret i32 %w
z:
  ret i32 1
}

define i32 @tgt(i32 %n) norecurse {
  %c = icmp eq i32 %n, 0
  br i1 %c, label %z, label %r
r:
  %m = sub i32 %n, 1
  %v = call i32 @tgt(i32 %m)
  %w = mul i32 %v, %n
  ret i32 %w
z:
  ret i32 1
}
