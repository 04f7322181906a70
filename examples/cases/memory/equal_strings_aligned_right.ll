; Right. `@a` has its own alignment.
; expect: proved
; flags: --no-shortcuts
@a = private unnamed_addr constant [4 x i8] c"abc\00", align 4
@b = private unnamed_addr constant [4 x i8] c"abc\00", align 1

define i32 @src() {
  %v = load i32, ptr @a, align 1
  ret i32 %v
}

define i32 @tgt() {
  %v = load i32, ptr @a, align 4
  ret i32 %v
}
