; The function that stays is less aligned.
; expect: unknown

define internal void @a() unnamed_addr align 64 {
  ret void
}

define internal void @b() unnamed_addr {
  ret void
}

define i64 @f() {
  call void @b()
  %address = ptrtoint ptr @a to i64
  %low = and i64 %address, 63
  ret i64 %low
}
