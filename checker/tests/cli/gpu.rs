//! GPU code through real releases of LLVM.

use crate::sandbox::{Sandbox, have};

const EXEC_READS: &str = include_str!("inputs/exec.ll");
const REDUCTION: &str = include_str!("../../../examples/gpu/reduce.cl");

#[test]
fn early_cse_reuses_a_read_of_exec_in_llvm_16_only() {
    let sandbox = Sandbox::with(&[("f.ll", EXEC_READS)]);
    if have("opt-16") {
        let ran = sandbox.shell("opt-16 -S -passes=early-cse f.ll -o old.ll && tv f.ll old.ll").exits(1);
        ran.prints("runs on lanes {0, 1} in the target")
            .prints("lanes 0 and 1 part here")
            .prints("lanes of the source");
    }
    if have("opt-22") {
        sandbox.shell("opt-22 -S f.ll -o in.ll && opt-22 -S -passes=early-cse in.ll -o new.ll").exits(0);
        sandbox.shell("tv in.ll new.ll --require-proof").exits(0);
    }
}

#[test]
fn a_reduction_kernel_is_proved_through_each_pass() {
    if have("opt-22") && have("clang-22") {
        let sandbox = Sandbox::with(&[("reduce.cl", REDUCTION)]);
        let flags = "--target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -cl-std=CL2.0 -O2 -Xclang -disable-llvm-passes";
        sandbox.shell(&format!("clang-22 {flags} -S -emit-llvm reduce.cl -o reduce.ll")).exits(0);
        sandbox.shell("opt-22 -S -passes=inline reduce.ll -o inlined.ll").exits(0);
        let passes = "sroa,infer-address-spaces,gvn,simplifycfg";
        let command = format!("tv opt inlined.ll --opt opt-22 --passes '{passes}' --require-proof");
        let ran = sandbox.shell(&format!("{command} --timeout 120 --json")).exits(0);
        // Clang emits the body twice: as the kernel, and as a function that other kernels may call.
        assert_eq!(ran.each("pass"), ["SROAPass", "InferAddressSpacesPass", "GVNPass", "SimplifyCFGPass"].repeat(2));
    }
}

#[test]
fn cuda_kernels_with_loops_are_proved_for_every_trip_count() {
    if have("opt-22") && have("clang-22") {
        let sandbox = Sandbox::with(&[("warps.cu", include_str!("../../../examples/gpu/warps.cu"))]);
        let passes = "function(sroa,early-cse,simplifycfg,loop-mssa(loop-rotate,licm),loop(loop-unroll-full))";
        let command =
            format!("tv opt warps.cu --passes '{passes}' --function compact --require-proof --timeout 120 --json");
        let ran = sandbox.shell(&command).exits(0);
        assert!(ran.each("pass").iter().any(|pass| *pass == "LoopRotatePass"));
    }
}
