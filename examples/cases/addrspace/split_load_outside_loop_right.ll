; All three loads, two local and one private, stay on their edges inside the loop.
; expect: proved

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

@edge = addrspace(3) global [2 x i32] undef, align 4

define spir_func i32 @src(i32 noundef %plan, i32 noundef %seed) {
entry:
  %best = alloca i32
  %bestg = addrspacecast ptr %best to ptr addrspace(4)
  store i32 %seed, ptr %best
  %second = getelementptr inbounds i32, ptr addrspace(3) @edge, i64 1
  %g0 = addrspacecast ptr addrspace(3) @edge to ptr addrspace(4)
  %g1 = addrspacecast ptr addrspace(3) %second to ptr addrspace(4)
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %pick ]
  %sh = shl i32 %i, 1
  %bits = lshr i32 %plan, %sh
  %k = and i32 %bits, 3
  switch i32 %k, label %own [ i32 0, label %lo i32 1, label %hi ]

lo:
  br label %pick

hi:
  br label %pick

own:
  br label %pick

pick:
  %p = phi ptr addrspace(4) [ %g0, %lo ], [ %g1, %hi ], [ %bestg, %own ]
  %v = load i32, ptr addrspace(4) %p
  %w = add i32 %v, 1
  store i32 %w, ptr addrspace(4) %bestg
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, 3
  br i1 %more, label %loop, label %exit

exit:
  %r = load i32, ptr %best
  ret i32 %r
}

define spir_func i32 @tgt(i32 noundef %plan, i32 noundef %seed) {
entry:
  %best = alloca i32
  %bestg = addrspacecast ptr %best to ptr addrspace(4)
  store i32 %seed, ptr %best
  %second = getelementptr inbounds i32, ptr addrspace(3) @edge, i64 1
  %g0 = addrspacecast ptr addrspace(3) @edge to ptr addrspace(4)
  %g1 = addrspacecast ptr addrspace(3) %second to ptr addrspace(4)
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %pick ]
  %sh = shl i32 %i, 1
  %bits = lshr i32 %plan, %sh
  %k = and i32 %bits, 3
  switch i32 %k, label %own [ i32 0, label %lo i32 1, label %hi ]

lo:
  %a = load i32, ptr addrspace(3) @edge
  br label %pick

hi:
  %b = load i32, ptr addrspace(3) %second
  br label %pick

own:
  %o = load i32, ptr %best
  br label %pick

pick:
  %v = phi i32 [ %a, %lo ], [ %b, %hi ], [ %o, %own ]
  %w = add i32 %v, 1
  store i32 %w, ptr addrspace(4) %bestg
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, 3
  br i1 %more, label %loop, label %exit

exit:
  %r = load i32, ptr %best
  ret i32 %r
}
