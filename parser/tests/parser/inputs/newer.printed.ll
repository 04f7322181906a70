; llvm-version: 23
target datalayout = "e-ve-po3:32:32-pz5:32:32"
module asm(target_cpu: "generic")
    "nop"
    "ret"

@raw = global [2 x b8] c"ab"
@zero = global ptr addrspace(3) zeroinitializer

declare someday(1 , a: "b") ptr @later(ptr nofreeobj sometime, i8 whenever(i8 3)) noipa flatten never nooutline tomorrow(3)

declare void @state(ptr dead_on_return(4)) memory(read, target_mem0: readwrite, target_mem1: readwrite)

define b64 @f(ptr %p, <2 x i32> %v, i32 %x) "denormal-fp-math"="dynamic,dynamic" "denormal-fp-math-f32"="preserve-sign,ieee" prefalign(16) {
  %sum = fadd float 0x40091EB860000000, 0x47EFFFFFE0000000
  %product = fmul <2 x double> <double 0x7FF0000000000000, double -3.000000e+00>, splat (double 0xFFF8000000000000)
  %whole = uitofp nsz nneg i32 %x to float
  %shared = addrspacecast nonnull ptr %p to ptr addrspace(3)
  %lanes = load atomic volatile elementwise <2 x i32>, ptr %p monotonic, align 8
  store atomic elementwise <2 x i32> %lanes, ptr %p release, align 8
  %old = atomicrmw elementwise add ptr %p, <2 x i32> %v monotonic, align 8
  %most = atomicrmw fmaximumnum ptr %p, float %sum monotonic, align 4
  %high = call i32 @llvm.umulh.i32(i32 %x, i32 %x)
  %some = call someday ptr @later(ptr sometime %p, i8 whenever(i8 3) 1) never
  %q = load ptr, ptr %p, !nofree !0, !unheard.of !0
  %bytes = bitcast ptr %q to b64
  %part = bitextract i8, b64 %bytes, i32 8
  %changed = bitinsert b64 %bytes, i8 %part, i32 0
  store b8 42, ptr %p
  ret b64 %changed
}

declare i32 @llvm.umulh.i32(i32, i32)

!0 = !{}
