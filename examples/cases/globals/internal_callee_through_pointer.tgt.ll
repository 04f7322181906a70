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
  ret void
}
