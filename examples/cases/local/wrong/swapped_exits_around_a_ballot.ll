; A ballot is convergent whatever it is declared with, so it matters which loop an edge goes round.
; expect: refuted
; flags: --lanes 2

define i32 @src(i1 noundef %c) {
entry:
  br label %outer
outer:
  %m = phi i1 [true, %entry], [false, %latch]
  br label %inner
inner:
  %first = phi i1 [%m, %outer], [false, %inner]
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %early = and i1 %first, %c
  br i1 %early, label %inner, label %latch
latch:
  br i1 %first, label %outer, label %done
done:
  ret i32 %v
}

define i32 @tgt(i1 noundef %c) {
entry:
  br label %outer
outer:
  %m = phi i1 [true, %entry], [false, %latch], [false, %outer]
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %early = and i1 %m, %c
  br i1 %early, label %outer, label %latch
latch:
  br i1 %m, label %outer, label %done
done:
  ret i32 %v
}

declare i32 @llvm.amdgcn.ballot.i32(i1) nounwind
