; LangRef Function Attributes, nodivergencesource: the function returns the work-item id, which diverges with uniform
; inputs.
; expect: unsupported
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()

define i32 @src() {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %i
}

define i32 @tgt() nodivergencesource {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %i
}
