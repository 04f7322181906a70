declare i32 @htonl(i32) nounwind

define i32 @swap(i32 %x) {
  %r = call i32 @htonl(i32 %x)
  ret i32 %r
}
