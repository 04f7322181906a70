//! `tv fuzz`.

use crate::sandbox::{Sandbox, have};

const FUZZ: &str = "tv fuzz --seed 1 --timeout 30 --reduce-time 300";
/// A right pass for any function with the flag.
const DROP_NSW: &str = "--command \"sed 's/ nsw//'\"";
const ULT_TO_ULE: &str = "--command \"sed 's/ ult / ule /'\"";

#[test]
fn a_wrong_filter_gets_one_reduced_report_for_each_distinct_failure() {
    let sandbox = Sandbox::with(&[("tv-fuzz/mine", "kept")]);
    let ran = sandbox.shell(&format!("{FUZZ} {ULT_TO_ULE} --profile arithmetic --cases 128 --json")).exits(1);
    let json = ran.json();
    let failures = json["failures"].as_object().unwrap();
    assert!(json["profiles"]["arithmetic"]["refuted"].as_u64() > Some(failures.len() as u64), "{json}");
    assert_eq!(ran.each("verdict").len(), failures.len());
    sandbox.shell("cd tv-fuzz-2/1-* && test -s issue.md && test $(grep -c '^  ' src.ll) -le 4").exits(0);
    sandbox.shell("cd tv-fuzz-2/1-* && tv src.ll tgt.ll").exits(1);
    assert_eq!(sandbox.read("tv-fuzz/mine"), "kept");
}

#[test]
fn shards_split_the_functions_of_a_seed() {
    let sandbox = Sandbox::with(&[]);
    let counts = |shard: &str| {
        let line = format!("{FUZZ} {DROP_NSW} --profile arithmetic --cases 70 --no-undef-input --shard {shard} --json");
        let json = sandbox.shell(&line).exits(0).json();
        ["generated", "changed"].map(|field| json["profiles"]["arithmetic"][field].as_u64().unwrap())
    };
    let (whole, first, second) = (counts("1/1"), counts("1/2"), counts("2/2"));
    assert_eq!((whole[0], whole), (70, [first[0] + second[0], first[1] + second[1]]));
    assert!(!sandbox.path("tv-fuzz").exists());
}

#[test]
fn a_pass_that_never_fires_is_no_success() {
    Sandbox::with(&[]).shell(&format!("{FUZZ} --command cat --cases 320")).exits(3).complains("never changed");
}

#[test]
fn seeds_are_mutated() {
    let seed = "define i1 @g(i8 %x, i8 %y) {\n  %c = icmp eq i8 %x, %y\n  ret i1 %c\n}\n";
    let sandbox = Sandbox::with(&[("tests/a/good.ll", seed), ("tests/bad.ll", "define")]);
    let line = format!("{FUZZ} {ULT_TO_ULE} --seeds tests --cases 2000 --max-failures 1");
    sandbox.shell(&line).exits(1).prints("@g after").complains("skipped tests/bad.ll");
}

#[test]
fn an_input_that_breaks_the_pass_is_reduced() {
    let sandbox = Sandbox::with(&[]);
    sandbox.script("pass", "ir=$(cat); case $ir in *select*) echo 'no select' >&2; exit 9;; esac; echo \"$ir\"");
    let line = format!("{FUZZ} --command ./pass --profile arithmetic --cases 32 --report out");
    sandbox.shell(&line).exits(2).complains("no select").prints("1 distinct failure");
    let input = tv::parse(&sandbox.read("out/broken-1.ll")).unwrap();
    assert_eq!(input.functions.iter().flat_map(|function| function.insts()).count(), 2, "{input}");
}

#[test]
fn a_pass_that_cannot_run_is_bad_usage() {
    let sandbox = Sandbox::with(&[]);
    sandbox.shell("tv fuzz").exits(2).complains("--passes");
    sandbox.shell("tv fuzz --command 'exit 4'").exits(2).complains("the command failed (exit status 4)");
    sandbox.shell("tv fuzz --command cat --seeds absent").exits(2).complains("cannot read absent");
}

#[test]
fn llvm_reads_every_profile_but_tapir() {
    let sandbox = Sandbox::with(&[]);
    for opt in ["opt-16", "opt-22"].into_iter().filter(|opt| have(opt)) {
        let json = sandbox.shell(&format!("{FUZZ} --opt {opt} --passes verify --cases 288 --json")).exits(3).json();
        let profiles = json["profiles"].as_object().unwrap();
        assert_eq!(profiles.len(), 9);
        assert!(profiles.values().all(|counts| counts["generated"] == 32 && counts["changed"] == 0), "{json}");
        sandbox.shell(&format!("{FUZZ} --opt {opt} --passes verify --profile fork-join")).exits(2).complains("Tapir");
    }
}
