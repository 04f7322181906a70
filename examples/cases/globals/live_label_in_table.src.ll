; A caller may take the label from the table, and pass it.
; expect: unsupported
; reason: initialiser
@labels = constant [1 x ptr] [ptr blockaddress(@f, %b)]

define i8 @f(ptr %to) {
  indirectbr ptr %to, [label %b]

b:
  ret i8 1
}
