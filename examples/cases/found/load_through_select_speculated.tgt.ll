@a = global i32 0
@b = global i32 0
define i32 @f(i1 noundef %wanted, i1 %which) {
common.ret:
  %p = select i1 %which, ptr @a, ptr @b
  %r = load i32, ptr %p, align 4
  %common.ret.op = select i1 %wanted, i32 %r, i32 0
  ret i32 %common.ret.op
}
