; A linker merges by bytes, not by types.
; expect: unknown
; reason: may overlap

@a = unnamed_addr constant i32 16843009
@b = unnamed_addr constant [4 x i8] c"\01\01\01\01"

define i1 @f() {
  ret i1 false
}
