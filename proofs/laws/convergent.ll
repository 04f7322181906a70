; # Convergent calls
; A convergent call depends on the lanes that execute it together, so a move must keep that set. A value is uniform if
; all lanes agree on it; the pairs say so with `inreg`.

target datalayout = "e-p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdpal"

@shared = external addrspace(3) global i32, align 4

declare void @exchange(i32) convergent nounwind
declare i32 @alone(i32) nounwind willreturn speculatable memory(none)
declare i32 @together(i32) convergent nounwind willreturn speculatable memory(none)

attributes #0 = { convergent nounwind "target-cpu"="gfx1030" }

; law hoist: Hoist a ballot out of a branch
; if: the branch is uniform
; else: lanes of the other arm vote
define i32 @src_hoist(i1 inreg noundef %c, i1 noundef %p) #0 {
  br i1 %c, label %then, label %else
then:
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %v
else:
  ret i32 0
}
define i32 @tgt_hoist(i1 inreg noundef %c, i1 noundef %p) #0 {
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  br i1 %c, label %then, label %else
then:
  ret i32 %v
else:
  ret i32 0
}
define i32 @src_hoist_miss(i1 noundef %c, i1 noundef %p) #0 {
  br i1 %c, label %then, label %else
then:
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %v
else:
  ret i32 0
}
define i32 @tgt_hoist_miss(i1 noundef %c, i1 noundef %p) #0 {
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  br i1 %c, label %then, label %else
then:
  ret i32 %v
else:
  ret i32 0
}

; law sink: Sink a ballot into a branch
; if: the branch is uniform
; else: lanes of the other arm no longer vote
define i32 @src_sink(i1 inreg noundef %c, i1 noundef %p) #0 {
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  br i1 %c, label %then, label %else
then:
  ret i32 %v
else:
  ret i32 0
}
define i32 @tgt_sink(i1 inreg noundef %c, i1 noundef %p) #0 {
  br i1 %c, label %then, label %else
then:
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %v
else:
  ret i32 0
}
define i32 @src_sink_miss(i1 noundef %c, i1 noundef %p) #0 {
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  br i1 %c, label %then, label %else
then:
  ret i32 %v
else:
  ret i32 0
}
define i32 @tgt_sink_miss(i1 noundef %c, i1 noundef %p) #0 {
  br i1 %c, label %then, label %else
then:
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %v
else:
  ret i32 0
}

; law hoist_masked: Hoist a ballot out of a divergent branch
; if: the condition joins the vote
; else: lanes of the other arm vote
define i32 @src_hoist_masked(i1 noundef %c, i1 noundef %p) #0 {
  br i1 %c, label %then, label %else
then:
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %v
else:
  ret i32 0
}
define i32 @tgt_hoist_masked(i1 noundef %c, i1 noundef %p) #0 {
  %vote = and i1 %c, %p
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %vote)
  br i1 %c, label %then, label %else
then:
  ret i32 %v
else:
  ret i32 0
}
define i32 @src_hoist_masked_miss(i1 noundef %c, i1 noundef %p) #0 {
  br i1 %c, label %then, label %else
then:
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %v
else:
  ret i32 0
}
define i32 @tgt_hoist_masked_miss(i1 noundef %c, i1 noundef %p) #0 {
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  br i1 %c, label %then, label %else
then:
  ret i32 %v
else:
  ret i32 0
}

; law reuse: Reuse a ballot from a dominating block
; if: the branches between them are uniform
; else: the earlier one had more lanes
define i32 @src_reuse(i1 inreg noundef %c, i1 noundef %p) #0 {
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  br i1 %c, label %then, label %else
then:
  %b = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %b
else:
  ret i32 %a
}
define i32 @tgt_reuse(i1 inreg noundef %c, i1 noundef %p) #0 {
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %a
}
define i32 @src_reuse_miss(i1 noundef %c, i1 noundef %p) #0 {
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  br i1 %c, label %then, label %else
then:
  %b = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %b
else:
  ret i32 %a
}
define i32 @tgt_reuse_miss(i1 noundef %c, i1 noundef %p) #0 {
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %a
}

; law merge_arms: Merge the calls in two arms
; if: the branch is uniform
; else: two sets of lanes become one
define void @src_merge_arms(i1 inreg noundef %c) #0 {
  br i1 %c, label %then, label %else
then:
  call void @exchange(i32 1)
  br label %join
else:
  call void @exchange(i32 2)
  br label %join
join:
  ret void
}
define void @tgt_merge_arms(i1 inreg noundef %c) #0 {
  %v = select i1 %c, i32 1, i32 2
  call void @exchange(i32 %v)
  ret void
}
define void @src_merge_arms_miss(i1 noundef %c) #0 {
  br i1 %c, label %then, label %else
then:
  call void @exchange(i32 1)
  br label %join
else:
  call void @exchange(i32 2)
  br label %join
join:
  ret void
}
define void @tgt_merge_arms_miss(i1 noundef %c) #0 {
  %v = select i1 %c, i32 1, i32 2
  call void @exchange(i32 %v)
  ret void
}

; law copy_into_arms: Copy a call into two arms, as jump threading and unswitching do
; if: the branch is uniform
; else: one set of lanes becomes two
define void @src_copy_into_arms(i1 inreg noundef %c) #0 {
  %v = select i1 %c, i32 1, i32 2
  call void @exchange(i32 %v)
  ret void
}
define void @tgt_copy_into_arms(i1 inreg noundef %c) #0 {
  br i1 %c, label %then, label %else
then:
  call void @exchange(i32 1)
  br label %join
else:
  call void @exchange(i32 2)
  br label %join
join:
  ret void
}
define void @src_copy_into_arms_miss(i1 noundef %c) #0 {
  %v = select i1 %c, i32 1, i32 2
  call void @exchange(i32 %v)
  ret void
}
define void @tgt_copy_into_arms_miss(i1 noundef %c) #0 {
  br i1 %c, label %then, label %else
then:
  call void @exchange(i32 1)
  br label %join
else:
  call void @exchange(i32 2)
  br label %join
join:
  ret void
}

; law hoist_from_loop: Hoist a ballot out of a loop
; if: all lanes leave in the same trip
; else: later trips had fewer lanes
define i32 @src_hoist_from_loop(i1 inreg noundef %c, i1 noundef %p) #0 {
entry:
  br label %loop
loop:
  %first = phi i1 [ true, %entry ], [ false, %loop ]
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  %again = and i1 %first, %c
  br i1 %again, label %loop, label %done
done:
  ret i32 %v
}
define i32 @tgt_hoist_from_loop(i1 inreg noundef %c, i1 noundef %p) #0 {
entry:
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  br label %loop
loop:
  %first = phi i1 [ true, %entry ], [ false, %loop ]
  %again = and i1 %first, %c
  br i1 %again, label %loop, label %done
done:
  ret i32 %v
}
define i32 @src_hoist_from_loop_miss(i1 noundef %c, i1 noundef %p) #0 {
entry:
  br label %loop
loop:
  %first = phi i1 [ true, %entry ], [ false, %loop ]
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  %again = and i1 %first, %c
  br i1 %again, label %loop, label %done
done:
  ret i32 %v
}
define i32 @tgt_hoist_from_loop_miss(i1 noundef %c, i1 noundef %p) #0 {
entry:
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  br label %loop
loop:
  %first = phi i1 [ true, %entry ], [ false, %loop ]
  %again = and i1 %first, %c
  br i1 %again, label %loop, label %done
done:
  ret i32 %v
}

; law speculate: Hoist a `speculatable` call out of a divergent branch
; if: it is not `convergent`
; else: it may depend on its lanes
define i32 @src_speculate(i1 noundef %c, i32 noundef %x) #0 {
  br i1 %c, label %then, label %else
then:
  %v = call i32 @alone(i32 %x)
  ret i32 %v
else:
  ret i32 0
}
define i32 @tgt_speculate(i1 noundef %c, i32 noundef %x) #0 {
  %v = call i32 @alone(i32 %x)
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}
define i32 @src_speculate_miss(i1 noundef %c, i32 noundef %x) #0 {
  br i1 %c, label %then, label %else
then:
  %v = call i32 @together(i32 %x)
  ret i32 %v
else:
  ret i32 0
}
define i32 @tgt_speculate_miss(i1 noundef %c, i32 noundef %x) #0 {
  %v = call i32 @together(i32 %x)
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

; law delete: Delete a convergent call whose result is unused
; if: it has no effects
; else: an effect is lost
define void @src_delete() #0 {
  %v = call i32 @together(i32 1)
  ret void
}
define void @tgt_delete() #0 {
  ret void
}
define void @src_delete_miss() #0 {
  call void @exchange(i32 1)
  ret void
}
define void @tgt_delete_miss() #0 {
  ret void
}

; law first_lane: `readfirstlane x` to `x`
; if: `x` is uniform
; else: each lane keeps its own value
define i32 @src_first_lane(i32 inreg noundef %x) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  ret i32 %r
}
define i32 @tgt_first_lane(i32 inreg noundef %x) #0 {
  ret i32 %x
}
define i32 @src_first_lane_miss(i32 noundef %x) #0 {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  ret i32 %r
}
define i32 @tgt_first_lane_miss(i32 noundef %x) #0 {
  ret i32 %x
}

; law change_token: Exchange an `anchor` and an `entry` token at the start of a function
; if: `entry` is what is new
; else: an anchor may split the lanes
define i32 @src_change_token(i1 noundef %p) #0 {
  %t = call token @llvm.experimental.convergence.anchor()
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %t) ]
  ret i32 %v
}
define i32 @tgt_change_token(i1 noundef %p) #0 {
  %t = call token @llvm.experimental.convergence.entry()
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %t) ]
  ret i32 %v
}
define i32 @src_change_token_miss(i1 noundef %p) #0 {
  %t = call token @llvm.experimental.convergence.entry()
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %t) ]
  ret i32 %v
}
define i32 @tgt_change_token_miss(i1 noundef %p) #0 {
  %t = call token @llvm.experimental.convergence.anchor()
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %t) ]
  ret i32 %v
}

; law cross_barrier: Hoist a load above a barrier
; if: the memory is private
; else: it misses what another lane wrote
define i32 @src_cross_barrier(i1 noundef %c) #0 {
  %own = alloca i32, addrspace(5)
  br i1 %c, label %write, label %wait
write:
  store i32 1, ptr addrspace(5) %own
  br label %wait
wait:
  call void @llvm.amdgcn.s.barrier()
  %v = load i32, ptr addrspace(5) %own
  ret i32 %v
}
define i32 @tgt_cross_barrier(i1 noundef %c) #0 {
  %own = alloca i32, addrspace(5)
  br i1 %c, label %write, label %wait
write:
  store i32 1, ptr addrspace(5) %own
  br label %wait
wait:
  %v = load i32, ptr addrspace(5) %own
  call void @llvm.amdgcn.s.barrier()
  ret i32 %v
}
define i32 @src_cross_barrier_miss(i1 noundef %c) #0 {
  br i1 %c, label %write, label %wait
write:
  store i32 1, ptr addrspace(3) @shared
  br label %wait
wait:
  call void @llvm.amdgcn.s.barrier()
  %v = load i32, ptr addrspace(3) @shared
  ret i32 %v
}
define i32 @tgt_cross_barrier_miss(i1 noundef %c) #0 {
  br i1 %c, label %write, label %wait
write:
  store i32 1, ptr addrspace(3) @shared
  br label %wait
wait:
  %v = load i32, ptr addrspace(3) @shared
  call void @llvm.amdgcn.s.barrier()
  ret i32 %v
}
