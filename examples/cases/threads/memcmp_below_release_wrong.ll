; Wrong. After the release, another thread may write what is compared.
; expect: refuted
target triple = "x86_64-unknown-linux-gnu"
declare i32 @memcmp(ptr,ptr,i64)
@x = global i32 0, align 4
@y = global i32 0, align 4
@f = global i32 0, align 4

define i32 @src() {
  %v = call i32 @memcmp(ptr @x, ptr @y, i64 4)
  store atomic i32 1, ptr @f release, align 4
  ret i32 %v
}

define i32 @tgt() {
  store atomic i32 1, ptr @f release, align 4
  %v = call i32 @memcmp(ptr @x, ptr @y, i64 4)
  ret i32 %v
}
