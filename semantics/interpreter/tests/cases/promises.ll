; Rarer metadata and attributes, each with a run that keeps it and one that breaks it.

%union.U = type { [3 x float] }
@g = global [4 x i32] zeroinitializer
@slot = global ptr null
@shared = addrspace(3) global i32 0
declare ptr @malloc(i64)
declare void @free(ptr)
!0 = !{}
!1 = !{!"root"}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{i64 0, i64 4, !4, i64 8, i64 4, !5}
!10 = distinct !{}
!11 = distinct !{!11, !{!"llvm.loop.parallel_accesses", !10}}

define i8 @one() {
  ret i8 1
}

; expect: returns 1.
define i8 @listed_callee() {
  %f = freeze ptr @one
  %r = call i8 %f(), !callees !{ptr @listed_callee, ptr @one}
  ret i8 %r
}

; expect: not among its `!callees`
define i8 @unlisted_callee() {
  %f = freeze ptr @one
  %r = call i8 %f(), !callees !{ptr @listed_callee}
  ret i8 %r
}

; expect: returns 3.
define i32 @stored_for_reading() {
  store ptr @g, ptr @slot, !captures !{!"address", !"read_provenance"}
  store i32 3, ptr @g
  %p = load ptr, ptr @slot
  %v = load i32, ptr %p
  ret i32 %v
}

; expect: writes @g through a stored pointer, which `!captures` does not allow
define void @stored_for_reading_and_written() {
  store ptr @g, ptr @slot, !captures !{!"address", !"read_provenance"}
  %p = load ptr, ptr @slot
  store i32 3, ptr %p
  ret void
}

; expect: against `!nofree`
define void @freed_against_metadata() {
  %p = call ptr @malloc(i64 1)
  %n = ptrtoint ptr %p to i64
  %q = inttoptr i64 %n to ptr, !nofree !0
  call void @free(ptr %p)
  ret void
}

; expect: returns 0.
define i32 @another_space_is_excluded() {
  %v = load i32, ptr addrspacecast (ptr addrspace(3) @shared to ptr), !noalias.addrspace !{i32 4, i32 6}
  ret i32 %v
}

; expect: against `!noalias.addrspace`
define i32 @its_space_is_excluded() {
  %v = load i32, ptr addrspacecast (ptr addrspace(3) @shared to ptr), !noalias.addrspace !{i32 3, i32 4}
  ret i32 %v
}

; expect: returns 7.
define i32 @fields_are_copied() {
  %p = alloca [3 x i32]
  store i32 7, ptr @g, !tbaa !4
  call void @llvm.memcpy(ptr %p, ptr @g, i64 12, i1 false), !tbaa.struct !6
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}

; expect: reads @g as `int` after it was written as `float`
define void @a_field_of_another_type_is_copied() {
  %p = alloca [3 x i32]
  store float 1.0, ptr @g, !tbaa !5
  call void @llvm.memcpy(ptr %p, ptr @g, i64 12, i1 false), !tbaa.struct !6
  ret void
}

; expect: as `float` after it was written as `int`
define float @a_copy_gives_types() {
  %p = alloca [3 x i32]
  call void @llvm.memcpy(ptr %p, ptr @g, i64 12, i1 false), !tbaa.struct !6
  %v = load float, ptr %p, !tbaa !5
  ret float %v
}

; expect: returns 0.
define i32 @a_union_is_copied_as_another_member() {
  %p = alloca %union.U
  store float 0.0, ptr %p, !tbaa !5
  call void @llvm.memcpy(ptr @g, ptr %p, i64 12, i1 false), !tbaa.struct !6
  %v = load i32, ptr @g, !tbaa !4
  ret i32 %v
}

; expect: another value than an earlier access of its `!invariant.group`
define i8 @group_changes() {
  %p = alloca i8
  store i8 1, ptr %p, !invariant.group !0
  store i8 2, ptr %p
  %q = getelementptr i8, ptr %p, i64 0
  %v = load i8, ptr %q, !invariant.group !0
  ret i8 %v
}

; expect: returns 1.
define i32 @each_launder_begins_a_group() {
e:
  br label %l
l:
  %i = phi i32 [ 0, %e ], [ 1, %l ]
  %p = call ptr @llvm.launder.invariant.group(ptr @g)
  store i32 %i, ptr %p, !invariant.group !0
  %v = load i32, ptr %p, !invariant.group !0
  %c = icmp eq i32 %i, 0
  br i1 %c, label %l, label %x
x:
  ret i32 %v
}

; It runs the inner loop twice, and counts in a local.
define void @shift(i32 %distance) {
e:
  %counter = alloca i32
  br label %outer
outer:
  %again = phi i1 [ true, %e ], [ false, %next ]
  store i32 0, ptr %counter
  br label %inner
inner:
  %i = load i32, ptr %counter, !llvm.access.group !10
  %from = getelementptr i32, ptr @g, i32 %i
  %to = getelementptr i32, ptr %from, i32 %distance
  %v = load i32, ptr %from, !llvm.access.group !10
  store i32 %v, ptr %to, !llvm.access.group !10
  %n = add i32 %i, 1
  store i32 %n, ptr %counter, !llvm.access.group !10
  %c = icmp ult i32 %n, 2
  br i1 %c, label %inner, label %next, !llvm.loop !11
next:
  br i1 %again, label %outer, label %x
x:
  ret void
}

; expect: returns 1.
define i8 @independent_trips() {
  call void @shift(i32 0)
  call void @shift(i32 2)
  ret i8 1
}

; expect: reads @g + 4 after it was written in an earlier trip
define void @dependent_trips() {
  call void @shift(i32 1)
  ret void
}

define ptr @pool(i64 %size, i64 allocalign %align) allocsize(0) {
  ret ptr getelementptr (i8, ptr @g, i64 2)
}

; expect: returns @g + 2.
define ptr @allocated() {
  %p = call ptr @pool(i64 14, i64 2)
  ret ptr %p
}

; expect: fewer bytes than its `allocsize`
define ptr @allocated_too_little() {
  %p = call ptr @pool(i64 15, i64 2)
  ret ptr %p
}

; expect: less aligned than its `allocalign`
define ptr @allocated_misaligned() {
  %p = call ptr @pool(i64 1, i64 4)
  ret ptr %p
}

define void @takes_signed(i8 signext %x) {
  ret void
}

; expect: the sign of a narrow integer
define void @passes_unsigned() {
  call void @takes_signed(i8 zeroext -1)
  ret void
}

; expect: a `vscale` above 1
define i32 @long_vectors() vscale_range(2, 4) {
  %v = call i32 @llvm.vscale()
  ret i32 %v
}
