; A store of i1 fills the rest of the byte with zeros.
; expect: proved
define void @src(ptr noundef %p, i1 noundef %x) noipa {
  %z = zext i1 %x to i8
  store i8 %z, ptr %p, align 1
  ret void
}

define void @tgt(ptr noundef %p, i1 noundef %x) noipa {
  store i1 %x, ptr %p, align 1
  ret void
}
