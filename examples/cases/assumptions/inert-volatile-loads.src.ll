; expect: proved
; flags: --assume inert-volatile-loads
; passes: gvn
; The stored value is reused, although the pointers may be equal and reading a status register may clear it.
define i8 @f(ptr noundef %count, ptr noundef %status) {
  store i8 1, ptr %count, align 1
  %s = load volatile i8, ptr %status, align 1
  %n = load i8, ptr %count, align 1
  ret i8 %n
}
