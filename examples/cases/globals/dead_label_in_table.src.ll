; Nothing jumps to `%b`, so its address no longer matters.
; expect: proved
@labels = constant [1 x ptr] [ptr blockaddress(@f, %b)]

define i8 @f() {
  ret i8 0

b:
  ret i8 1
}
