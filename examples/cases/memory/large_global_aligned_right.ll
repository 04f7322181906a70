; Right. LLVM aligns a large definition to 16 bytes.
; expect: proved
@table = global [4 x i64] zeroinitializer

define i64 @src() {
  %v = load i64, ptr @table, align 8
  ret i64 %v
}

define i64 @tgt() {
  %v = load i64, ptr @table, align 16
  ret i64 %v
}
