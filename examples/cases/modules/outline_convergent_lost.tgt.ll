declare void @bar() convergent

define internal void @a() {
  call void @bar()
  ret void
}

define void @b() convergent {
  call void @a()
  ret void
}
