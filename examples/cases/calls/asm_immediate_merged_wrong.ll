; Wrong. The operand must be a constant.
; expect: unknown
define void @src(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  call void asm sideeffect "int $0", "i"(i32 1)
  ret void
b:
  call void asm sideeffect "int $0", "i"(i32 2)
  ret void
}

define void @tgt(i1 %c) {
entry:
  %v = select i1 %c, i32 1, i32 2
  call void asm sideeffect "int $0", "i"(i32 %v)
  ret void
}
