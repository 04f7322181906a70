target triple = "amdgcn-amd-amdhsa"

declare i64 @llvm.amdgcn.ballot.i64(i1)
declare i64 @llvm.ctpop.i64(i64)

define i32 @clamp(i32 noundef %x, i32 noundef %low, i32 noundef %high) {
entry:
  %below = icmp slt i32 %x, %low
  br i1 %below, label %done, label %check
check:
  %above = icmp sgt i32 %x, %high
  %capped = select i1 %above, i32 %high, i32 %x
  br label %done
done:
  %r = phi i32 [ %low, %entry ], [ %capped, %check ]
  ret i32 %r
}

define i64 @vote(i32 noundef %value, i32 noundef %limit, i64 noundef %weight) convergent {
entry:
  %scaled = mul i32 %value, 4
  %biased = add i32 %scaled, 3
  %hit = icmp ult i32 %biased, %limit
  %everyone = call i64 @llvm.amdgcn.ballot.i64(i1 %hit)
  %voters = call i64 @llvm.ctpop.i64(i64 %everyone)
  %parity = and i32 %value, 1
  %odd = icmp ne i32 %parity, 0
  br i1 %odd, label %some, label %others
some:
  %few = call i64 @llvm.amdgcn.ballot.i64(i1 %hit)
  %count = call i64 @llvm.ctpop.i64(i64 %few)
  %weighted = add i64 %count, %weight
  br label %join
others:
  %doubled = shl i64 %voters, 1
  %mixed = xor i64 %doubled, %weight
  br label %join
join:
  %score = phi i64 [ %weighted, %some ], [ %mixed, %others ]
  %total = add i64 %score, %voters
  %r = and i64 %total, 65535
  ret i64 %r
}

define void @scale(ptr addrspace(1) %out, i32 noundef %x) {
entry:
  %a = mul i32 %x, 8
  %b = mul i32 %x, 8
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
