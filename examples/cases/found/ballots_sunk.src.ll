; expect: refuted
; flags: --assume llvm
; passes: gvn-sink
; Each ballot counts only the lanes of its own arm.
target triple = "amdgcn-amd-amdhsa"
define i32 @f(i1 noundef %c, i1 noundef %x, i1 noundef %y) convergent "target-cpu"="gfx1030" {
entry:
  br i1 %c, label %then, label %else
then:
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %x)
  br label %join
else:
  %b = call i32 @llvm.amdgcn.ballot.i32(i1 %y)
  br label %join
join:
  %r = phi i32 [ %a, %then ], [ %b, %else ]
  ret i32 %r
}
