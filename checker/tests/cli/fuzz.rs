//! `tv fuzz`.

use crate::sandbox::{Ran, Sandbox, have};

const FUZZ: &str = "tv fuzz --seed 1 --timeout 30 --reduce-time 300";
/// A right pass for any function with the flag.
const DROP_NSW: &str = "--command \"sed 's/ nsw//'\"";
const ULT_TO_ULE: &str = "--command \"sed 's/ ult / ule /'\"";

#[test]
fn a_wrong_filter_gets_one_reduced_report_for_each_distinct_failure() {
    let sandbox = Sandbox::with(&[("tv-fuzz/mine", "kept")]);
    let ran =
        sandbox.shell(&format!("{FUZZ} {ULT_TO_ULE} --profile arithmetic --cases 128 --no-learning --json")).exits(1);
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
        let line = format!(
            "{FUZZ} {DROP_NSW} --profile arithmetic --cases 70 --no-learning --no-undef-input --shard {shard} --json"
        );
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
        let json = sandbox.shell(&format!("{FUZZ} --opt {opt} --passes verify --cases 448 --json")).exits(3).json();
        let profiles = json["profiles"].as_object().unwrap();
        assert_eq!(profiles.len(), 14);
        assert!(profiles.values().all(|counts| counts["generated"] == 32 && counts["changed"] == 0), "{json}");
        sandbox.shell(&format!("{FUZZ} --opt {opt} --passes verify --profile fork-join")).exits(2).complains("Tapir");
    }
}

#[test]
fn what_is_learned_reaches_a_mistake_that_the_profile_does_not() {
    // Wrong only at widths that the profile does not have.
    let sandbox = Sandbox::with(&[]);
    let pass = "--command \"sed -E 's/= sub (nuw )?nsw/= sub/; s/= sub i(7|33|48) /= add i\\1 /'\"";
    let line = format!("{FUZZ} {pass} --profile arithmetic --cases 500 --max-failures 1 --assume llvm --json");
    sandbox.shell(&format!("{line} --no-learning")).exits(0);
    let json = sandbox.shell(&line).exits(1).json();
    assert!(json["learned"]["refuted"].as_u64() > Some(0) && json["profiles"]["arithmetic"]["refuted"] == 0, "{json}");
}

#[test]
fn liberties_come_last_and_do_not_count_as_failures() {
    let double = "define i8 @f(i8 %x) {\n  %r = mul i8 %x, 2\n  ret i8 %r\n}\n";
    let sandbox = Sandbox::with(&[("seeds/double.ll", double)]);
    // The first rewrite is wrong only for undef. The second is rarer, and plainly wrong.
    sandbox.script("pass", "sed -E 's/mul (.*i8) (%x), 2$/add \\1 \\2, \\2/; s/ashr/lshr/'");
    let line =
        format!("{FUZZ} --command ./pass --seeds seeds --cases 600 --max-failures 1 --no-learning --jobs 1 --json");
    let json = sandbox.shell(&line).exits(1).json();
    let needs: Vec<_> =
        json["functions"].as_array().unwrap().iter().map(|it| it.to_string().contains("no-undef")).collect();
    assert_eq!(needs[..2], [false, true], "{json}");
}

/// Each command of the page is run, and must print the lines that follow it.
#[test]
fn the_tutorial_leads_from_a_plugin_to_its_tests() {
    let sandbox = Sandbox::with(&[]);
    let has_headers = sandbox.shell("test -d $(llvm-config-22 --includedir)/llvm/Passes").status == 0;
    if !have("cmake") || !have("clang++-22") || !has_headers {
        return eprintln!("skipped: CMake, clang or LLVM's headers are not installed");
    }
    sandbox.shell(&format!("cp -r '{}'/../examples/plugin/* .", env!("CARGO_MANIFEST_DIR"))).exits(0);
    let page = include_str!("../../../docs/tutorial-cpp.md");
    let sessions = page.split("```console").skip(1).filter_map(|rest| rest.split("```").next());
    for exchange in sessions.flat_map(|session| session.split("\n$ ").skip(1)) {
        let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
        // A busy machine must not end the run before the mistake is found.
        let patient = command.replace("tv fuzz", "tv fuzz --time 3600");
        let status = if expected.contains("(Failed)") { 8 } else { command.starts_with("tv fuzz").into() };
        expected.lines().fold(sandbox.shell(&patient).exits(status), Ran::prints);
    }
    assert!(
        sandbox.read("CMakeLists.txt").ends_with(page.split("```cmake\n").nth(1).unwrap().split("```").next().unwrap())
    );
}
