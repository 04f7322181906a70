; A pointer that is copied as an i64 comes back without provenance.
; expect: refuted
define i8 @src(ptr noundef %p) noipa {
  %v = load i8, ptr %p, align 1
  ret i8 %v
}

define i8 @tgt(ptr noundef %p) noipa {
  %a = alloca ptr, align 8
  %b = alloca ptr, align 8
  store ptr %p, ptr %a, align 8
  %i = load i64, ptr %a, align 8
  store i64 %i, ptr %b, align 8
  %q = load ptr, ptr %b, align 8
  %v = load i8, ptr %q, align 1
  ret i8 %v
}
