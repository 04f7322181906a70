; LangRef Linkage Types, internal, and 'callees' Metadata: only @a and @b are ever in @p. opt-22 -passes=called-value-
; propagation makes this rewrite.
; expect: proved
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
