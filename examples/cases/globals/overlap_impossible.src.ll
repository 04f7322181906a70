; Neither string ends the other.
; expect: proved

@a = private unnamed_addr constant [2 x i8] c"a\00"
@b = private unnamed_addr constant [3 x i8] c"bc\00"

define i1 @f() {
  ret i1 false
}
