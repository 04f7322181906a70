//! Machine IR: the meaning of generic opcodes, `--effects-only`, and `tv llc`.

use rstest::rstest;

use crate::sandbox::{Sandbox, have};

/// An AArch64 function of `%p` in `$x0`, and `%a` and `%b` in `$w1` and `$w2`. `|` separates the lines of `body`.
fn function(body: &str) -> String {
    let lines = ["liveins: $x0, $w1, $w2", "%p:_(p0) = COPY $x0", "%a:_(s32) = COPY $w1", "%b:_(s32) = COPY $w2"];
    let result = if body.contains("%r:") { "$w0 = COPY %r|RET_ReallyLR implicit $w0" } else { "RET_ReallyLR" };
    let lines = lines.into_iter().chain(body.split('|')).chain(result.split('|'));
    let lines: String = lines.map(|line| format!("    {}\n", line.trim())).collect();
    format!("--- |\n  target triple = \"aarch64\"\n...\n---\nname: f\nbody: |\n  bb.0:\n{lines}...\n")
}

#[track_caller]
fn check(src: &str, tgt: &str, flags: &str, verdict: &str) -> crate::sandbox::Ran {
    let sandbox = Sandbox::with(&[("src.mir", &function(src)), ("tgt.mir", &function(tgt))]);
    sandbox.shell(&format!("tv src.mir tgt.mir --timeout 60 {flags}")).prints(&format!("@f: {verdict}"))
}

const PUBLISH: &str = "%q:_(p0) = G_INTTOPTR %a | G_STORE %b, %q :: (store monotonic (s32)) | %r:_(s32) = COPY %v";
const ANY_BYTE: &str = "%t:_(s8) = G_TRUNC %a | %r:_(s32) = G_ANYEXT %t";
const ZERO_BYTE: &str = "%t:_(s8) = G_TRUNC %a | %r:_(s32) = G_ZEXT %t";
const NARROW_SUM: &str =
    "%x:_(s8) = G_TRUNC %a | %y:_(s8) = G_TRUNC %b | %s:_(s8) = nsw G_ADD %x, %y | %r:_(s32) = G_ANYEXT %s";
const WIDE_SUM: &str = "%x:_(s8) = G_TRUNC %a | %w:_(s32) = G_ANYEXT %x | %r:_(s32) = nuw G_ADD %w, %w";
const LOAD: &str = "%v:_(s32) = G_LOAD %p :: (load (s32))";

#[rstest]
#[case::the_source_chooses_unspecified_bits(ANY_BYTE, "%r:_(s32) = COPY %a", "proved")]
#[case::the_target_does_not(ZERO_BYTE, ANY_BYTE, "refuted")]
#[case::specified_bits_stay(ANY_BYTE, "%r:_(s32) = COPY %b", "refuted")]
#[case::each_use_of_undefined_is_new(
    "%u:_(s32) = G_IMPLICIT_DEF | %r:_(s32) = G_XOR %u, %u",
    "%r:_(s32) = G_CONSTANT i32 7",
    "proved"
)]
#[case::a_sum_with_undefined_may_be_folded(
    "%u:_(s32) = G_IMPLICIT_DEF | %s:_(s32) = G_ADD %a, %u | %r:_(s32) = G_SUB %s, %s",
    "%r:_(s32) = G_IMPLICIT_DEF",
    "unknown"
)]
#[case::memory_is_never_undef(
    &format!("{LOAD} | %c:_(s32) = G_CONSTANT i32 2 | %r:_(s32) = G_MUL %v, %c"),
    &format!("{LOAD} | %r:_(s32) = G_ADD %v, %v"), "proved")]
#[case::memory_is_never_poison(
    "%r:_(s32) = G_ZEXTLOAD %p :: (load (s8), align 4) | %w:_(s32) = G_LOAD %p :: (load (s32))",
    &format!("{LOAD} | %c:_(s32) = G_CONSTANT i32 255 | %r:_(s32) = G_AND %v, %c"), "proved")]
#[case::memory_holds_no_pointers(
    "%q:_(p0) = G_INTTOPTR %a | %n:_(s64) = G_CONSTANT i64 4 | G_MEMMOVE %q, %p, %n, 0 :: (store (s8), align 4), (load (s8), align 4)",
    &format!("%q:_(p0) = G_INTTOPTR %a | {LOAD} | G_STORE %v, %q :: (store (s32))"), "proved")]
#[case::a_new_flag_counts("%r:_(s32) = G_ADD %a, %b", "%r:_(s32) = nsw G_ADD %a, %b", "refuted")]
#[case::a_wrongly_kept_flag_counts(
    "%s:_(s32) = nsw G_SUB %a, %b | %t:_(s32) = nsw G_ADD %s, %b | %r:_(s32) = G_ADD %t, %a",
    "%r:_(s32) = nsw G_ADD %a, %a",
    "refuted"
)]
#[case::also_beside_a_narrower_operation(
    "%x:_(s8) = G_TRUNC %a | %y:_(s8) = nsw G_ADD %x, %x | %s:_(s32) = nsw G_ADD %a, %b | %r:_(s32) = G_SUB %s, %b",
    "%s:_(s32) = nsw G_ADD %a, %a | %r:_(s32) = G_SUB %s, %a",
    "refuted"
)]
#[case::a_rightly_kept_flag("%r:_(s32) = nsw G_ADD %a, %b", "%r:_(s32) = nsw G_ADD %b, %a", "proved")]
#[case::a_flag_on_a_select_counts(
    "%c:_(s1) = G_TRUNC %a | %r:_(s32) = G_SELECT %c, %a, %b",
    "%c:_(s1) = G_TRUNC %a | %r:_(s32) = nnan G_SELECT %c, %a, %b",
    "refuted"
)]
#[case::a_widened_flag_is_disputed(
    NARROW_SUM,
    "%r:_(s32) = nsw G_ADD %a, %b",
    "unknown (the step is right only if the flags of widened operations are ignored, such as `nsw` (line 12 of the target))"
)]
#[case::a_widened_flag_that_holds(
    NARROW_SUM,
    "%x:_(s32) = G_SEXT_INREG %a, 8 | %y:_(s32) = G_SEXT_INREG %b, 8 | %r:_(s32) = nsw G_ADD %x, %y",
    "proved"
)]
#[case::a_widened_flag_hides_no_fault(NARROW_SUM, "%r:_(s32) = nsw G_ADD %a, %a", "refuted")]
#[case::a_widened_flag_may_stay(WIDE_SUM, &format!("%u:_(s32) = COPY %b | {WIDE_SUM}"), "proved")]
#[case::its_poison_excuses_nothing(WIDE_SUM, "%r:_(s32) = G_CONSTANT i32 1", "unknown (the step is wrong only if")]
#[case::carries(
    "%x:_(s64) = G_MERGE_VALUES %a, %b | %s:_(s64) = G_ADD %x, %x | %l:_(s32), %r:_(s32) = G_UNMERGE_VALUES %s",
    "%l:_(s32), %c:_(s1) = G_UADDO %a, %a | %r:_(s32), %d:_(s1) = G_UADDE %b, %b, %c",
    "proved"
)]
#[case::bit_fields(
    "%l:_(s32) = G_CONSTANT i32 8 | %r:_(s32) = G_SBFX %a, %l, %l",
    "%x:_(s8) = G_EXTRACT %a, 8 | %r:_(s32) = G_SEXT %x",
    "proved"
)]
#[case::lanes_are_little_endian(
    "%v:_(<2 x s16>) = G_BITCAST %a | %s:_(<2 x s16>) = G_SHUFFLE_VECTOR %v, %v, shufflemask(1, 2) | %r:_(s32) = G_BITCAST %s",
    "%c:_(s64) = G_CONSTANT i64 16 | %r:_(s32) = G_ROTR %a, %c",
    "proved"
)]
#[case::floats_are_bits(
    "%r:_(s32) = G_FNEG %a",
    "%c:_(s32) = G_FCONSTANT float -0.0 | %r:_(s32) = G_XOR %a, %c",
    "proved"
)]
#[case::a_call_sees_its_registers(
    "$w0 = COPY %a | BL @g, csr_aarch64_aapcs, implicit $w0",
    "$w0 = COPY %b | BL @g, csr_aarch64_aapcs, implicit $w0",
    "refuted"
)]
#[case::a_volatile_load_stays_above_a_release(
    &format!("%v:_(s32) = G_LOAD %p :: (volatile load (s32)) | G_FENCE 5, 1 | {PUBLISH}"),
    &format!("G_FENCE 5, 1 | %v:_(s32) = G_LOAD %p :: (volatile load (s32)) | {PUBLISH}"), "refuted")]
#[case::a_wide_volatile_may_be_split(
    "%v:_(s24) = G_LOAD %p :: (volatile load (s24), align 1)",
    "%v:_(s16) = G_LOAD %p :: (volatile load (s16), align 1)",
    "unknown"
)]
fn generic_opcodes(#[case] src: &str, #[case] tgt: &str, #[case] verdict: &str) {
    check(src, tgt, "", verdict);
}

const READ: &str = "%v:gpr32 = LDRWui %p, 0 :: (volatile load (s32) from %ir.p)";
const READ_AGAIN: &str = "%w:gpr32 = LDRWui %p, 0 :: (volatile load (s32) from %ir.p)";
const WRITE: &str = "STRWui %a, %p, 1 :: (store (s32) into %ir.p + 4)";
const RELEASE: &str = "STLRW %a, %p :: (store release (s32) into %ir.p)";
const ACQUIRE: &str = "%f:gpr32 = LDARW %p :: (load acquire (s32) from %ir.p)";
const IF: &str = "CBZW %a, %bb.2 | bb.1:";
const END_IF: &str = "bb.2:";
const LOOP: &str = "bb.1:";
const END_LOOP: &str = "CBZW %a, %bb.1 | bb.2:";

#[rstest]
#[case::same(&[READ, WRITE], &[WRITE, READ], "bounded (values were not compared")]
#[case::repeated(&[READ], &[READ, READ_AGAIN], "refuted")]
#[case::dropped(&[READ], &[WRITE], "refuted")]
#[case::narrowed(&[READ], &["%v:gpr32 = LDRBBui %p, 0 :: (volatile load (s8) from %ir.p)"], "refuted")]
#[case::swapped(&[READ, RELEASE], &[RELEASE, READ], "refuted")]
#[case::below_a_release(&[WRITE, RELEASE], &[RELEASE, WRITE], "refuted")]
#[case::above_a_release(&[RELEASE, WRITE], &[WRITE, RELEASE], "bounded")]
#[case::above_an_acquire(&[ACQUIRE, WRITE], &[WRITE, ACQUIRE], "refuted")]
#[case::below_an_acquire(&[WRITE, ACQUIRE], &[ACQUIRE, WRITE], "bounded")]
#[case::copied_below_a_release(&[WRITE, RELEASE], &[WRITE, RELEASE, WRITE], "refuted")]
#[case::below_a_release_in_a_later_block(&[WRITE, IF, RELEASE, END_IF], &[IF, RELEASE, END_IF, WRITE], "refuted")]
#[case::selected_fence(&["G_FENCE 5, 1"], &["DMB 11"], "bounded")]
#[case::weaker_fence(&["G_FENCE 5, 1"], &["DMB 9"], "refuted")]
#[case::hoisted_out_of_a_branch(&[IF, READ, END_IF], &[READ, IF, END_IF], "refuted")]
#[case::moved_over_a_branch(&[IF, END_IF, READ], &[READ, IF, END_IF], "bounded")]
#[case::kept_in_a_loop(&[LOOP, READ, END_LOOP], &[LOOP, READ, END_LOOP], "bounded")]
#[case::hoisted_out_of_a_loop(&[LOOP, READ, END_LOOP], &[READ, LOOP, END_LOOP], "refuted")]
#[case::other_control_flow(&[IF, READ, END_IF], &[READ], "unknown")]
fn effects_only(#[case] src: &[&str], #[case] tgt: &[&str], #[case] verdict: &str) {
    check(&src.join("|"), &tgt.join("|"), "--effects-only", verdict);
}

#[test]
fn selected_code_draws_a_hint() {
    check(LOAD, READ, "", "unsupported").exits(3).prints("the target instruction `LDRWui`; --effects-only");
}

const DEVICE: &str = "\
define i32 @read(ptr %p, i32 %x) {\n  %v = load volatile i32, ptr %p\n  %r = add i32 %x, %v\n  ret i32 %r\n}
define i8 @next(i8 %x) {\n  %r = add i8 %x, 4\n  ret i8 %r\n}\n";

#[test]
fn llc_names_the_step_that_duplicates_a_load() {
    if have("llc-22") {
        let sandbox = Sandbox::with(&[("f.ll", DEVICE)]);
        let ran = sandbox.shell("tv llc f.ll --llc llc-22 --triple x86_64").exits(1);
        ran.prints("the target repeats a volatile load")
            .prints("First wrong step for @read in f.ll: instruction selection");
        for triple in ["aarch64", "riscv64", "amdgcn-amd-amdhsa"] {
            let ran = sandbox.shell(&format!("tv llc f.ll --llc llc-22 --triple {triple} --timeout 60")).exits(0);
            ran.prints("legalizer").prints("instruction-select");
        }
        sandbox.shell("tv llc f.ll --llc llc-22 --triple aarch64 --function g").exits(2).complains("no function @g");
    }
}

#[test]
fn an_llc_that_fails_is_quoted() {
    let sandbox = Sandbox::with(&[("f.ll", DEVICE)]);
    sandbox.script("llc", "echo 'no such target' >&2; exit 1");
    sandbox.shell("tv llc f.ll --llc ./llc").exits(2).complains("no such target");
}

#[test]
fn each_function_of_a_module_keeps_its_globals_and_callees() {
    if have("llc-22") {
        let function = |index| {
            format!(
                "@g{index} = global i32 0\ndefine i32 @f{index}(i32 %x) {{\n  %v = load i32, ptr @g{index}, !range !0
  %m = mul i32 %v, 2\n  %r = call i32 @\"a b\"(i32 %m)\n  ret i32 %r\n}}\n"
            )
        };
        let shared = "define internal i32 @\"a b\"(i32 %x) {\n  ret i32 %x\n}\n!0 = !{i32 0, i32 9}\n";
        let sandbox = Sandbox::with(&[("f.ll", &(function(1) + &function(2) + shared))]);
        let ran = sandbox.shell("tv llc f.ll --llc llc-22 --triple aarch64 --json --timeout 60").exits(0);
        assert!(["f1", "f2", "a b"].iter().all(|name| ran.each("name").contains(&name.to_string())));
    }
}
