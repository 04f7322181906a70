; The library reads 64 bits of the size.
; expect: unknown
; reason: as a size

declare ptr @memset(ptr, i32, i32)

define void @f(ptr %p) {
  store i8 0, ptr %p
  ret void
}
