; The cross-lane call moves under a per-lane condition, so the other lanes no longer take part.
; expect: refuted

target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p5:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
declare i32 @from_neighbour(i32) convergent nounwind willreturn memory(none)

define i32 @src(i32 noundef %mine, i1 noundef %leader) convergent {
entry:
  %theirs = call i32 @from_neighbour(i32 %mine)
  %total = add i32 %theirs, %mine
  br i1 %leader, label %use, label %join
use:
  br label %join
join:
  %out = phi i32 [ %total, %use ], [ %mine, %entry ]
  ret i32 %out
}

define i32 @tgt(i32 noundef %mine, i1 noundef %leader) convergent {
entry:
  br i1 %leader, label %use, label %join
use:
  %theirs = call i32 @from_neighbour(i32 %mine)
  %total = add i32 %theirs, %mine
  br label %join
join:
  %out = phi i32 [ %total, %use ], [ %mine, %entry ]
  ret i32 %out
}
