; A linker may put a string at the end of another.
; expect: unknown
; reason: may overlap

@a = private unnamed_addr constant [2 x i8] c"a\00"
@b = private unnamed_addr constant [3 x i8] c"ba\00"

define i1 @f() {
  ret i1 false
}
