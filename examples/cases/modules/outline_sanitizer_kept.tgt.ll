define internal i8 @part(ptr %p) cold sanitize_address uwtable "target-cpu"="x86-64" {
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @f(ptr %p) sanitize_address uwtable "target-cpu"="x86-64" {
  %r = call i8 @part(ptr %p)
  ret i8 %r
}
