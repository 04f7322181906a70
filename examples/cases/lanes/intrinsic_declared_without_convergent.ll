; ConvergentOperations, Overview: ds.swizzle is convergent whatever its declaration says (opt-22 restores the attribute
; on reading), and sinking it into a branch changes its lanes.
; expect: refuted
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.ds.swizzle(i32, i32) nounwind willreturn memory(none)

define i32 @src(i32 %x, i1 noundef %c) convergent {
  %v = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 100)
  br i1 %c, label %t, label %e
t:
  ret i32 %v
e:
  ret i32 0
}

define i32 @tgt(i32 %x, i1 noundef %c) convergent {
  br i1 %c, label %t, label %e
t:
  %v = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 100)
  ret i32 %v
e:
  ret i32 0
}
