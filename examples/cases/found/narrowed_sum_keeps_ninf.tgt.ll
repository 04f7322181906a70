define half @f(half %x, half %y) {
  %r = fadd ninf half %x, %y
  ret half %r
}
