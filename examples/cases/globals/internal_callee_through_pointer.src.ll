; The pointer leads only to functions that do nothing.
; expect: unknown

@p = internal global ptr @a

define internal void @a() {
  ret void
}

define internal void @b() {
  ret void
}

define void @set() {
  store ptr @b, ptr @p
  ret void
}

define void @f() {
  %c = load ptr, ptr @p
  call void %c()
  ret void
}
