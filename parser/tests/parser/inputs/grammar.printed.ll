target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
source_filename = "grammar.c"
module asm "nop"
$group = comdat any

%unknown = type opaque
%outer = type { %"inner type", [2 x %0] }
%0 = type {}
%"inner type" = type <{ i8, ptr addrspace(3) }>

@0 = private unnamed_addr constant [4 x i8] c"a\00\FF\5C", align 1
@"odd name\22" = external thread_local(initialexec) global %unknown
@table = dso_local addrspace(1) externally_initialized global %outer zeroinitializer, section ".data", comdat($group), align 16, !note !0
@floats = global { half, bfloat, float, float, double, x86_fp80, fp128, ppc_fp128 } { half 0xH3E00, bfloat 0xR3F80, float 0x7FF4000000000000, float -2.500000e-01, double 1.000000e-01, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000001 }
@ints = global { i1, i8, i128, i16 } { i1 true, i8 -1, i128 -170141183460469231731687303715884105728, i16 -256 }
@expressions = global { ptr, i64, <2 x i8>, ptr } { ptr getelementptr inbounds nuw inrange(-1, 2) (i8, ptr @0, i64 1), i64 sub (i64 ptrtoint (ptr @ints to i64), i64 1), <2 x i8> splat (i8 3), ptr blockaddress(@jumps, %there) }
@alias = internal alias i8, getelementptr (i8, ptr @ints, i64 1)
@chosen = ifunc void (), ptr @resolve

declare !note !0 noalias ptr @allocate(i64 noundef, ...) allocsize(0) allockind("alloc,zeroed") "alloc-family"="mine"

declare i32 @personality(...)

declare void @take(ptr byval(%outer) align 8, ptr initializes((0, 4), (8, 12)) captures(address, ret: address, provenance), float nofpclass(nan pinf))

declare void @handle(target("spirv.Image", void, 1))

define ptr @resolve() {
  ret ptr null
}

define internal fastcc range(i32 -1, 5) i32 @arithmetic(i32 signext %a, i32 %0, <4 x float> %v, <vscale x 2 x i8> %s) unnamed_addr nounwind uwtable(sync) alignstack(16) "key"="value" "bare" section ".text" align 16 !note !0 {
  %2 = add nuw nsw i32 %a, %0
  %3 = or disjoint i32 %2, 1
  %"3" = lshr exact i32 %3, 2
  %c = icmp samesign ult i32 %"3", 7
  %n = fneg nnan ninf <4 x float> %v
  %f = fcmp fast oeq <4 x float> %n, zeroinitializer
  %m = select nsz <4 x i1> %f, <4 x float> %v, <4 x float> undef
  %w = shufflevector <4 x float> %m, <4 x float> poison, <2 x i32> <i32 7, i32 poison>
  %i = insertelement <2 x float> %w, float 1.000000e+00, i8 1
  %e = extractelement <vscale x 2 x i8> %s, i64 0
  %z = zext nneg i8 %e to i32
  %t = trunc nuw nsw i32 %z to i4
  %p = insertvalue { i4, [1 x i1] } poison, i1 %c, 1, 0
  %q = extractvalue { i4, [1 x i1] } %p, 0, !note !{!"inline", null}
  %r = freeze i32 %z
  %u = tail call i32 @llvm.umax.i32(i32 %r, i32 1)
  ret i32 %u
}

define void @memory(ptr %p, <2 x i64> %offsets) {
entry:
  %a = alloca %outer, i32 2, align 8
  %g = getelementptr nusw %outer, ptr %a, <2 x i64> %offsets, i32 0, i32 1
  %l = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4, !range !1
  store atomic i32 %l, ptr %p unordered, align 4
  %x = cmpxchg weak volatile ptr %p, i32 0, i32 1 acq_rel acquire, align 4
  %r = atomicrmw fmaximum ptr %p, float 1.000000e+00 monotonic
  fence syncscope("singlethread") seq_cst
  %v = va_arg ptr %p, i64
  %d = ptrtoaddr ptr %p to i64
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "cold"() ]
  %s = call i32 asm sideeffect inteldialect "mov $0, 1", "=r"() nounwind
  %h = notail call ptr (i64, ...) @allocate(i64 1, i8 zeroext 2) memory(read, argmem: none)
  ret void
}

define void @jumps(i8 %x, ptr %to) personality ptr @personality {
entry:
  switch i8 %x, label %there [
    i8 0, label %join
    i8 -1, label %join
  ]

there:
  indirectbr ptr %to, [label %there, label %asm]

asm:
  callbr void asm "", "=*m,!i"(ptr elementtype(%0) %to) nounwind uwtable(sync) alignstack(16) "key"="value" "bare" to label %try [label %end]

try:
  %got = invoke ptr @resolve() to label %join unwind label %pad

join:
  %p = phi ptr [ null, %entry ], [ null, %entry ], [ %got, %try ]
  br label %end

pad:
  %l = landingpad { ptr, i32 } cleanup catch ptr @ints filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %l

end:
  unreachable
}

define void @funclets() personality ptr @personality {
  %1 = invoke ptr @resolve() to label %done unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup

handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done

cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller

done:
  ret void
}

define i32 @debugged(i32 %x) !dbg !5 {
  ret i32 %x, !dbg !7
}

declare i32 @llvm.umax.i32(i32, i32)

declare void @llvm.assume(i1)

!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!2}
!0 = distinct !{!0, ptr @ints}
!1 = !{i32 0, i32 10}
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DICompileUnit(language: DW_LANG_C11, file: !4, emissionKind: FullDebug)
!4 = !DIFile(filename: "a (copy).c", directory: "")
!5 = distinct !DISubprogram(name: "debugged", file: !4, type: !6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!6 = !DISubroutineType(types: !{})
!7 = !DILocation(line: 1, scope: !5)
!8 = !DILocalVariable(name: "x", scope: !5)
