//! The release of LLVM as an input.

use crate::sandbox::{Sandbox, halves};

/// Right up to LLVM 22, where `nsz` frees the sign of a result.
const NEGATIVE_ZERO: &str = "\
define float @src() {\n  %r = call nsz float @llvm.fabs.f32(float -0.0)\n  ret float %r\n}
define float @tgt() {\n  ret float -0.0\n}\n";

#[test]
fn the_flag_comes_before_the_text_and_the_text_before_the_default() {
    let newer = NEGATIVE_ZERO.replace("ret float -0.0", "ret float f0x80000000");
    let sandbox = Sandbox::with(&[("old.ll", NEGATIVE_ZERO), ("new.ll", &newer)]);
    sandbox.shell("tv old.ll").exits(0).prints("that of LLVM 22; with --llvm 23 the pair is refuted");
    sandbox.shell("tv old.ll --llvm 23").exits(1);
    sandbox.shell("tv new.ll").exits(1).prints("that of LLVM 23; with --llvm 22 the pair is proved");
    sandbox.shell("tv new.ll --llvm 22").exits(0);
}

#[test]
fn a_verdict_that_both_releases_give_draws_no_warning() {
    let sandbox = Sandbox::with(&[("pair.ll", &NEGATIVE_ZERO.replace("ret float -0.0", "ret float 0.0"))]);
    assert_eq!(sandbox.shell("tv pair.ll").exits(0).stdout, "@src => @tgt: proved\n");
}

#[test]
fn the_release_of_opt_holds_for_what_it_writes() {
    let (src, tgt) = halves(NEGATIVE_ZERO, "f");
    let sandbox = Sandbox::with(&[("src.ll", &src), ("tgt.ll", &tgt)]);
    for (release, status) in [(22, 2), (23, 1)] {
        sandbox.script("opt", &format!("case $1 in --version) echo LLVM version {release}.1.0;; *) cat tgt.ll;; esac"));
        sandbox.shell("tv reduce src.ll --passes instcombine --opt ./opt --reduce-time 0").exits(status);
    }
}
