; expect: refuted
; flags: --assume llvm
; passes: simplifycfg
; Both addresses can be read, but the `select` between them may be poison.
@a = global i32 0
@b = global i32 0
define i32 @f(i1 noundef %wanted, i1 %which) {
  br i1 %wanted, label %read, label %skip
skip:
  ret i32 0
read:
  %p = select i1 %which, ptr @a, ptr @b
  %r = load i32, ptr %p, align 4
  ret i32 %r
}
