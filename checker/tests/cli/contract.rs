//! Verdicts, exit statuses, flags and JSON of `tv SRC TGT`, and `tv run`.

use rstest::rstest;

use crate::sandbox::{HARD, RIGHT, Ran, Sandbox, UNSUPPORTED, WRONG, halves, have, named};

#[rstest]
#[case(&[RIGHT], 0)]
#[case(&[WRONG], 1)]
#[case(&[UNSUPPORTED], 3)]
#[case(&[RIGHT, UNSUPPORTED], 3)]
#[case(&[UNSUPPORTED, WRONG, RIGHT], 1)]
fn the_worst_verdict_sets_the_status(#[case] pairs: &[&str], #[case] status: i32) {
    let text: String = pairs.iter().enumerate().map(|(index, pair)| named(pair, &index.to_string())).collect();
    Sandbox::with(&[("p.ll", &text)]).shell("tv p.ll").exits(status);
}

#[rstest]
#[case("tv missing.ll", "cannot read missing.ll")]
#[case("tv .", "cannot read .")]
#[case("tv broken.ll", "broken.ll:2:")]
#[case("tv empty.ll", "no pair to compare")]
#[case("tv f.ll", "f.ll defines @f")]
#[case("tv f.ll g.ll", "no function is defined on both sides")]
#[case("tv f.ll f.ll --function h", "no function @h")]
#[case("tv - -", "only one side")]
#[case("tv f.ll f.ll --timeout 0", "positive number")]
#[case("tv f.ll f.ll --timeout nan", "positive number")]
#[case("tv f.ll f.ll --jobs 0", "--jobs")]
#[case("tv --json", "no input file")]
#[case("tv f.ll f.ll >/dev/full", "cannot write to standard output")]
#[case("tv run f.ll", "takes 1 argument")]
#[case("tv run f.ll cow", "no constant of type i8")]
#[case("tv run f.ll 256", "does not fit in i8")]
#[case("tv run f.ll -129", "does not fit in i8")]
#[case("tv run f.ll 1 --html page", "`tv run` takes no --html")]
#[case("tv --function f merge log", "`tv merge` takes no --function")]
#[case("tv opt f.ll -p gvn --bidirectional", "`tv opt` takes no --bidirectional")]
#[case("tv opt f.ll -p ''", "--passes is empty")]
#[case("tv otp f.ll", "otp is neither a file nor a subcommand")]
#[case("tv f.ll f.ll --html .", ". is a folder")]
#[case("tv batch f.ll -o same --junit ./same", "named for two outputs")]
#[case("tv replay f.ll", "is no saved counterexample")]
fn bad_input_is_named(#[case] command: &str, #[case] message: &str) {
    let (f, g) = (halves(RIGHT, "f").0, halves(RIGHT, "g").0);
    let broken = "define i8 @src() {\n  ret i8 %nothing\n}\n";
    let sandbox = Sandbox::with(&[("f.ll", &f), ("g.ll", &g), ("empty.ll", ""), ("broken.ll", broken)]);
    sandbox.shell(command).exits(2).complains(message);
}

#[test]
fn help_lists_only_the_flags_that_apply() {
    let ran = Sandbox::with(&[]).shell("tv run --help").exits(0).prints("--timeout");
    assert!(!ran.stdout.contains("--html"), "{}", ran.stdout);
}

#[test]
fn two_files_pair_by_name_in_the_order_of_the_source() {
    let ((a, a2), (b, b2), (lone, _)) = (halves(WRONG, "a"), halves(RIGHT, "b"), halves(RIGHT, "lone"));
    let sandbox = Sandbox::with(&[("s.ir", &(a + &lone + &b)), ("t.ir", &(b2 + &a2))]);
    let ran = sandbox.shell("tv --jobs 2 s.ir t.ir --json").exits(1);
    assert_eq!(ran.json()["schema"], 1);
    assert_eq!([ran.each("name"), ran.each("verdict")], [["a", "lone", "b"], ["refuted", "unknown", "proved"]]);

    sandbox.shell("tv s.ir - --function @b <t.ir").exits(0).prints("@b: proved");
    let quiet = sandbox.shell("tv -q s.ir t.ir").exits(1);
    assert!(quiet.stdout.starts_with("@a: refuted (") && quiet.stdout.lines().count() == 2 && quiet.stderr.is_empty());
}

#[test]
fn json_holds_the_trace() {
    let json = Sandbox::with(&[("p.ll", WRONG)]).shell("tv p.ll --json").exits(1).json();
    let example = &json["functions"][0]["counterexample"];
    assert_eq!(example["kind"], "value");
    assert_eq!(example["inputs"][0]["constant"], "77");
    assert_eq!([&example["src"]["returned"], &example["tgt"]["returned"]], ["false", "true"]);
    assert_eq!(example["tgt"]["steps"][0]["text"], "%r = icmp ule i8 %x, 77");
    assert_eq!(example["tgt"]["steps"][0]["line"], 6);
    assert_eq!(example["labels"][0]["place"]["side"], "tgt");
}

#[test]
fn an_unsupported_construct_is_shown_in_place() {
    Sandbox::with(&[("p.ll", UNSUPPORTED)]).shell("tv p.ll").exits(3).prints("llvm.eh.sjlj.setjmp").prints("p.ll:2:3");
}

#[rstest]
#[case("--timeout 1", "time")]
#[case("--timeout 60 --max-memory 64M", "memory")]
fn a_limit_costs_one_function(#[case] limit: &str, #[case] reason: &str) {
    let sandbox = Sandbox::with(&[("p.ll", &(named(HARD, "hard") + &named(RIGHT, "easy")))]);
    let ran = sandbox.shell(&format!("tv p.ll --json --jobs 1 {limit}")).exits(3);
    assert_eq!(ran.each("verdict"), ["unknown", "proved"]);
    assert!(ran.each("reason")[0].contains(reason), "{ran:?}");
}

#[test]
fn bounded_passes_unless_a_proof_is_required() {
    let pair = "\
define <vscale x 2 x i8> @src(<vscale x 2 x i8> noundef %x) {
  %r = mul <vscale x 2 x i8> %x, splat (i8 2)\n  ret <vscale x 2 x i8> %r\n}
define <vscale x 2 x i8> @tgt(<vscale x 2 x i8> noundef %x) {
  %r = add <vscale x 2 x i8> %x, %x\n  ret <vscale x 2 x i8> %r\n}";
    let sandbox = Sandbox::with(&[("p.ll", pair)]);
    sandbox.shell("tv p.ll").exits(0).prints("bounded (");
    sandbox.shell("tv p.ll --require-proof").exits(3);
}

#[test]
fn assumptions_and_directions_reach_the_check() {
    let pair = "define i8 @once(i8 %x) {\n  %r = mul i8 %x, 2\n  ret i8 %r\n}\n\
                define i8 @twice(i8 %x) {\n  %r = add i8 %x, %x\n  ret i8 %r\n}\n";
    let sandbox = Sandbox::with(&[("p.ll", pair)]);
    sandbox.shell("tv p.ll -src-fn=once -tgt-fn=twice").exits(1);
    sandbox.shell("tv p.ll --src-fn once --tgt-fn twice --disable-undef-input").exits(0);
    let both = sandbox.shell("tv p.ll --src-fn twice --tgt-fn once --bidirectional --json").exits(1);
    assert_eq!(both.each("verdict"), ["proved", "refuted"]);
}

#[test]
fn queries_and_statistics_are_shown_on_request() {
    let sandbox = Sandbox::with(&[("p.ll", RIGHT)]);
    sandbox.shell("tv p.ll --confirm").exits(0);
    sandbox.shell("tv p.ll --no-shortcuts --stats --emit-smt q").exits(0).prints("decided by");
    sandbox.shell("cat q/*.smt2").prints("(check-sat)");
    sandbox.shell("tv p.ll --emit-smt q").exits(2).complains("q is not empty");
}

#[test]
fn local_proofs_show_their_use_of_z3_and_are_confirmed_by_it() {
    let product = include_str!("../../../examples/cases/arithmetic/mul_ult.ll");
    let sandbox =
        Sandbox::with(&[("p.ll", product), ("q.ll", include_str!("../../../examples/cases/trips/strlen.ll"))]);
    sandbox.shell("tv p.ll --stats --timeout 60").exits(0).prints("decided by local").prints("solver: z3");
    assert!(!sandbox.shell("tv q.ll --stats --timeout 60").exits(0).stdout.contains("z3"));
    sandbox.shell("tv q.ll --stats --timeout 60 --confirm").exits(0).prints("decided by local").prints("solver: z3");
}

#[test]
fn a_stage_with_many_turns_is_listed_once() {
    let sandbox = Sandbox::with(&[("p.ll", include_str!("../../../examples/cases/loops/freeze_wrong.ll"))]);
    let ran = sandbox.shell("tv p.ll --stats --timeout 60").exits(1);
    let (_, stages) = ran.stdout.lines().find(|line| line.contains("decided by")).unwrap().split_once(": ").unwrap();
    assert_eq!(stages.matches("search").count(), 1, "{stages}");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::with(&[("p.ll", WRONG)]).command("tv p.ll").stdout(writer).output().unwrap();
    assert_eq!(Ran::from(output).exits(141).stderr, "");
}

#[test]
fn colour_is_for_terminals_and_for_those_who_ask() {
    let sandbox = Sandbox::with(&[("p.ll", WRONG)]);
    assert!(!sandbox.shell("tv p.ll").stdout.contains('\x1b'));
    sandbox.shell("tv p.ll --color always").prints("\x1b[");
    if have("script") {
        let on_terminal = |variable| sandbox.shell(&format!("TERM=xterm {variable} script -qc 'tv p.ll' /dev/null"));
        on_terminal("NO_COLOR=").prints("\x1b[");
        assert!(!on_terminal("NO_COLOR=1").prints("refuted").stdout.contains('\x1b'));
    }
}

#[test]
fn bitcode_is_read_through_opt() {
    if have("opt-22") {
        Sandbox::with(&[("p.ll", WRONG)]).shell("opt-22 p.ll -o p.bc && tv p.bc").exits(1);
    }
}

#[test]
fn the_command_describes_itself() {
    let sandbox = Sandbox::with(&[]);
    let version = sandbox.shell("tv --version").exits(0).stdout;
    assert!(version.split_once("(Z3 ").unwrap().1.starts_with(|c: char| c.is_ascii_digit()), "{version}");
    sandbox.shell("tv --help").exits(0).prints("Examples:");
    sandbox.shell("tv completions bash").exits(0).prints("--single-threaded");
}

#[test]
fn the_interpreter_gives_results_and_names_undefined_behaviour() {
    let sandbox = Sandbox::with(&[("f.ll", "define i8 @f(i8 %x, i8 %y) {\n  %q = sdiv i8 %x, %y\n  ret i8 %q\n}\n")]);
    sandbox.shell("tv run f.ll --function f -12 'i8 4'").exits(0).prints("returns -3");
    sandbox.shell("tv run f.ll 1 0").exits(1).prints("undefined behaviour").prints("f.ll:2:3");
    assert_eq!(sandbox.shell("tv --json run f.ll 9 2").exits(0).json()["returned"], "4");
}

#[test]
fn the_interpreter_says_when_it_only_guesses() {
    let text = "define fp128 @f(fp128 %x) {\n  %r = call fp128 @llvm.exp(fp128 %x)\n  ret fp128 %r\n}\n";
    Sandbox::with(&[("f.ll", text)])
        .shell("tv run f.ll zeroinitializer")
        .complains("not modelled exactly")
        .complains("f.ll:2:3");
}

#[test]
fn an_exported_function_without_a_counterpart_has_an_entry() {
    let (kept, lost) = (halves(RIGHT, "f").0, halves(RIGHT, "g").0);
    let internal = kept.clone() + &lost.replace("define", "define internal");
    let sandbox = Sandbox::with(&[("s.ll", &(kept.clone() + &lost)), ("i.ll", &internal), ("t.ll", &kept)]);
    sandbox.shell("tv s.ll t.ll -q").exits(3).prints("@g: unknown (no counterpart: t.ll does not define @g)");
    sandbox.shell("tv i.ll t.ll").exits(0);
}

#[test]
fn memory_is_capped_unasked() {
    // Each lane of each sum is a term of its own.
    let ty = "<65536 x i64>";
    let sums: String = (0..999).map(|i| format!("  %v{} = mul nsw {ty} %v{i}, %v{}\n", i + 1, i / 2)).collect();
    let huge = format!(
        "define {ty} @src_huge({ty} %v0) {{\n{sums}  ret {ty} %v999\n}}\n\
         define {ty} @tgt_huge({ty} %v0) {{\n{sums}  ret {ty} %v998\n}}\n"
    );
    let sandbox = Sandbox::with(&[("p.ll", &(huge + &named(WRONG, "later")))]);
    let ran = sandbox.shell("ulimit -v 900000; tv p.ll --json -j1 --timeout 600").exits(1);
    assert_eq!(ran.each("verdict"), ["unknown", "refuted"]);
    assert!(ran.each("reason")[0].contains("memory"), "{:?}", ran.each("reason"));
}

#[test]
fn a_folder_for_queries_that_cannot_be_written_is_bad_usage() {
    let sandbox = Sandbox::with(&[("p.ll", WRONG)]);
    sandbox.shell("tv p.ll --emit-smt p.ll/q").exits(2).complains("cannot create p.ll/q");
    // No file may grow, as on a full disk. Unlike permissions, that holds for root too.
    sandbox.shell("trap '' XFSZ; ulimit -f 0; tv p.ll --emit-smt q").exits(2).complains("cannot write into q");
}

#[test]
fn escape_codes_do_not_reach_the_terminal() {
    let (name, text) = ("\x1b[2J.ll", WRONG.replace("77\n", "77 ; \x1b]0;title\x07\u{9b}31m\n"));
    let sandbox = Sandbox::with(&[(name, &text), ("bad/\x1b[2J.ll", "define \x1b[2J")]);
    for command in ["tv *.ll", "tv *.ll --json", "tv batch .", "tv *.ll --report bug >out; cat bug/*/issue.md"] {
        let ran = sandbox.shell(command).prints("[2J.ll");
        assert!(!(ran.stdout + &ran.stderr).contains(['\x1b', '\x07', '\u{9b}']), "{command}");
    }
}
