; Each lane makes the same ballots on both sides, but in the target a lane that skips a trip is waited for.
; expect: refuted
target triple = "amdgcn-amd-amdhsa"

define i64 @src(i32 noundef %start) convergent {
entry:
  br label %outer
outer:
  %i = phi i32 [ %start, %entry ], [ %next, %work ], [ %next, %test ]
  %sum = phi i64 [ 0, %entry ], [ %more, %work ], [ %sum, %test ]
  br label %test
test:
  %j = phi i32 [ %i, %outer ]
  %next = add i32 %j, 1
  %odd = trunc i32 %j to i1
  br i1 %odd, label %outer, label %work
work:
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %more = add i64 %sum, %lanes
  %goes = icmp ult i32 %next, 2
  br i1 %goes, label %outer, label %done
done:
  ret i64 %more
}

define i64 @tgt(i32 noundef %start) convergent {
entry:
  br label %outer
outer:
  %i = phi i32 [ %start, %entry ], [ %next, %work ]
  %sum = phi i64 [ 0, %entry ], [ %more, %work ]
  br label %test
test:
  %j = phi i32 [ %i, %outer ], [ %next, %test ]
  %next = add i32 %j, 1
  %odd = trunc i32 %j to i1
  br i1 %odd, label %test, label %work
work:
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %more = add i64 %sum, %lanes
  %goes = icmp ult i32 %next, 2
  br i1 %goes, label %outer, label %done
done:
  ret i64 %more
}
