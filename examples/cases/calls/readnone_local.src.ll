; The callee can reach the local only through an argument that is `readnone`.
; expect: unknown
target datalayout = "e-i64:64-n8:16:32:64"

declare i16 @slow_reader.i16(i16, ptr) memory(read)

define i16 @f(i16 noundef %x, i16 %y) {
entry:
  %v1 = alloca i16, align 8
  store i16 %y, ptr %v1, align 8
  %v12 = call i16 @slow_reader.i16(i16 noundef returned %x, ptr readnone %v1)
  ret i16 %v12
}
