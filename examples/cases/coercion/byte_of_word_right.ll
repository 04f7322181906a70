; On a big-endian target, byte 1 of a word is its second highest.
; expect: proved
target datalayout = "E"

define i8 @src(ptr noundef %p) {
  store i32 u0x11223344, ptr %p
  %second = getelementptr inbounds i8, ptr %p, i64 1
  %byte = load i8, ptr %second
  ret i8 %byte
}

define i8 @tgt(ptr noundef %p) {
  store i32 u0x11223344, ptr %p
  %shifted = lshr i32 u0x11223344, 16
  %byte = trunc i32 %shifted to i8
  ret i8 %byte
}
