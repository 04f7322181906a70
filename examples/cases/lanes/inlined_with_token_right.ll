; Right. The callee's entry token is the one that it is called with.
; expect: unknown
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
define i64 @h() convergent {
  %t = call token @llvm.experimental.convergence.entry()
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 true) [ "convergencectrl"(token %t) ]
  ret i64 %b
}

define i64 @src() convergent {
  %t = call token @llvm.experimental.convergence.entry()
  %b = call i64 @h() [ "convergencectrl"(token %t) ]
  ret i64 %b
}

define i64 @tgt() convergent {
  %t = call token @llvm.experimental.convergence.entry()
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 true) [ "convergencectrl"(token %t) ]
  ret i64 %b
}
