; A loop with a ballot is rotated, so each trip has the same lanes as before.
; expect: proved
target triple = "amdgcn-amd-amdhsa"

define i64 @src(i32 noundef %n) convergent {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i64 [ 0, %entry ], [ %more, %body ]
  %goes = icmp ult i32 %i, %n
  br i1 %goes, label %body, label %done
body:
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %more = add i64 %sum, %lanes
  %next = add i32 %i, 1
  br label %test
done:
  ret i64 %sum
}

define i64 @tgt(i32 noundef %n) convergent {
entry:
  %any = icmp ult i32 0, %n
  br i1 %any, label %body, label %done
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i64 [ 0, %entry ], [ %more, %body ]
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %more = add i64 %sum, %lanes
  %next = add i32 %i, 1
  %goes = icmp ult i32 %next, %n
  br i1 %goes, label %body, label %done
done:
  %all = phi i64 [ 0, %entry ], [ %more, %body ]
  ret i64 %all
}
