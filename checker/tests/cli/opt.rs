//! `tv opt`, against real releases of LLVM and against scripts that misbehave.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use crate::sandbox::{Sandbox, WRONG, halves, have};

/// LLVM 16 reuses the first ballot for the second, which fewer lanes reach.
const KERNELS: &str = include_str!("inputs/kernels.ll");

const FOLDS: &str = "define i8 @f(i8 %x) {\n  %a = add i8 %x, 0\n  %r = mul i8 %a, 4\n  ret i8 %r\n}\n";

/// The script of an `opt` whose pass `BadPass` gets `@f` wrong, and which then does `last`.
fn broken_opt(sandbox: &Sandbox, last: &str) {
    let (src, tgt) = halves(WRONG, "f");
    let dumps = format!("*** IR Dump At Start ***\n{src}*** IR Dump After BadPass on f ***\n{tgt}");
    sandbox.write("dumps", &(dumps + "*** IR Dump After IdlePass on f omitted because no change ***\n"));
    sandbox.script("opt", &format!("cat dumps >&2\n{last}"));
}

#[test]
fn a_sound_pipeline_passes() {
    if have("opt-22") {
        let sandbox = Sandbox::with(&[("f.ll", FOLDS)]);
        let ran = sandbox.shell("tv opt f.ll --opt opt-22 --passes instsimplify,dce,instcombine --json").exits(0);
        assert_eq!(ran.each("pass"), ["InstSimplifyPass", "InstCombinePass"]);
        sandbox.shell("opt-22 f.ll | tv opt - --opt opt-22 -passes=instcombine").exits(0).prints("1 pair: 1 proved");
        sandbox.shell("tv opt f.ll --opt opt-22 --passes dce").exits(0).prints("No pass changed a function");
        sandbox.shell("tv opt f.ll --opt opt-22 --passes dce --function g").exits(2).complains("no input defines @g");
        let typo = "tv opt f.ll --opt opt-22 --passes instcombine --function f --function g";
        sandbox.shell(typo).exits(2).complains("no input defines @g");
    }
}

#[test]
fn c_goes_through_clang() {
    if have("opt-22") && have("clang-22") {
        let program = "static int twice(int x) { return 2 * x; }\nint f(int x) { return twice(x) + STEP; }\n";
        let sandbox = Sandbox::with(&[("f.c", program)]);
        let tv = |flags| sandbox.shell(&format!("tv opt f.c --opt opt-22 -p 'default<O1>' --cflags -DSTEP=1 {flags}"));
        tv("--timeout 60").exits(0).prints("2 of 2 changed functions in full").prints("InlinerPass");
        assert!(
            tv("--interprocedural=false --json").exits(0).json()["skipped_passes"]["InlinerPass"].as_u64() > Some(0)
        );
        tv("--skip-interprocedural").exits(0).prints("SROAPass").prints("interprocedural passes").prints("InlinerPass");
    }
}

#[test]
fn a_pass_that_deletes_its_loop_is_named() {
    if have("opt-22") {
        let text = "define i8 @f() {\ne:\n  br label %l\nl:\n  %i = phi i8 [0, %e], [%j, %l]\n  %j = add i8 %i, 1\n  \
                    %c = icmp ult i8 %j, 2\n  br i1 %c, label %l, label %x\nx:\n  ret i8 0\n}\n";
        let ran = Sandbox::with(&[("f.ll", text)])
            .shell("tv opt f.ll --opt opt-22 -p 'loop(loop-deletion),simplifycfg' --json");
        assert_eq!(ran.exits(0).each("pass"), ["LoopDeletionPass", "SimplifyCFGPass"]);
    }
}

#[test]
fn llvm_16_merges_convergent_calls_and_the_report_is_small() {
    if !have("opt-16") {
        return;
    }
    let sandbox = Sandbox::with(&[("k.ll", KERNELS)]);
    let ran = sandbox.shell("tv opt k.ll --opt opt-16 --passes 'default<O2>' --report bug --reduce-time 300");
    ran.exits(1).prints("First wrong pass for @vote in k.ll: EarlyCSEPass");
    let instructions = sandbox.read("bug/1-vote/src.ll").lines().filter(|line| line.starts_with("  ")).count();
    assert!(instructions <= 15, "{}", sandbox.read("bug/1-vote/src.ll"));

    // The lit test fails with the release that has the bug, and passes with one that has the fix.
    let test = sandbox.read("bug/1-vote/test.ll");
    let run = test.lines().next().unwrap().strip_prefix("; RUN: opt ").unwrap().replace("%s", "bug/1-vote/test.ll");
    assert!(run.contains("-passes=early-cse") && !run.contains("tv "), "{run}");
    assert!(sandbox.read("bug/1-vote/issue.md").contains("\nopt-16 -S "));
    if have("opt-22") && have("FileCheck-22") {
        let run = run.replace("FileCheck", "FileCheck-22");
        sandbox.shell(&format!("opt-16 {run}")).exits(1).complains("excluded string found");
        sandbox.shell(&format!("opt-22 {run}")).exits(0);
    }
}

#[test]
fn llvm_22_drops_a_volatile_memset() {
    if have("opt-22") {
        let sandbox = Sandbox::with(&[("wipe.ll", include_str!("inputs/wipe.ll"))]);
        // A later release of LLVM 22 may have the fix.
        let is_dropped = !sandbox.shell("opt-22 -S -passes=memcpyopt wipe.ll").stdout.contains("i1 true");
        let ran = sandbox.shell("tv opt wipe.ll --opt opt-22 --passes memcpyopt").exits(is_dropped.into());
        assert_eq!(ran.stdout.contains("First wrong pass for @wipe in wipe.ll: MemCpyOptPass"), is_dropped);
        assert_eq!(ran.stdout.contains("the source's volatile fill"), is_dropped);
    }
}

#[test]
fn a_pair_that_recurs_is_checked_once() {
    let sandbox = Sandbox::with(&[("f.ll", FOLDS)]);
    broken_opt(&sandbox, "");
    let json = sandbox.shell("tv opt f.ll f.ll --opt ./opt --passes bad --json").exits(1).json();
    assert!(json["functions"][0]["seconds"].as_f64() > Some(0.0));
    assert_eq!(json["functions"][0]["seconds"], json["functions"][1]["seconds"]);
}

#[test]
fn each_failure_of_opt_has_its_message() {
    let sandbox = Sandbox::with(&[("f.ll", FOLDS)]);
    let tv = || sandbox.shell("tv opt f.ll --opt ./opt --passes bad --opt-timeout 2");
    tv().exits(2).complains("cannot run ./opt");
    sandbox.script("opt", "echo \"unknown pass name 'bad'\" >&2; exit 1");
    tv().exits(2).complains("opt failed (exit status 1)").complains("unknown pass name");
    sandbox.script("opt", "exec sleep 600");
    tv().exits(2).complains("opt hangs");
    broken_opt(&sandbox, "echo 'Stack dump:' >&2; kill -SEGV $$");
    tv().exits(1).prints("BadPass").complains("opt crashed (signal 11)").complains("Stack dump:");
}

#[test]
fn an_interruption_keeps_what_was_found() {
    let sandbox = Sandbox::with(&[("f.ll", FOLDS)]);
    broken_opt(&sandbox, "exec sleep 600");
    let mut command = sandbox.command("exec tv opt f.ll --opt ./opt --passes bad --html page.html 2>&1");
    let mut tv = command.stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdout, mut text) = (BufReader::new(tv.stdout.take().unwrap()), String::new());
    stdout.read_line(&mut text).unwrap();
    sandbox.shell(&format!("kill -INT {}", tv.id())).exits(0);
    stdout.read_to_string(&mut text).unwrap();
    assert_eq!(tv.wait().unwrap().code(), Some(1));
    assert!(text.contains("interrupted") && text.contains("First wrong pass for @f in f.ll: BadPass"), "{text}");
    assert!(sandbox.read("page.html").contains("BadPass"));
}

#[test]
fn a_module_pass_that_changes_only_metadata_is_checked() {
    let module = |limit| {
        format!(
            "define i8 @f(ptr %p) {{\n  %v = load i8, ptr %p, !range !0\n  ret i8 %v\n}}\n!0 = !{{i8 0, i8 {limit}}}\n"
        )
    };
    let dumps =
        format!("*** IR Dump At Start ***\n{}*** IR Dump After Narrow on [module] ***\n{}", module(10), module(5));
    let sandbox = Sandbox::with(&[("f.ll", &module(10)), ("dumps", &dumps)]);
    sandbox.script("opt", "cat dumps >&2");
    sandbox.shell("tv opt f.ll --opt ./opt --passes narrow").exits(1).prints("Narrow");
}

#[test]
fn an_input_that_gives_nothing_to_check_is_no_success() {
    if have("opt-22") {
        let sandbox = Sandbox::with(&[("empty.ll", ""), ("f.ll", &FOLDS.replace(") {", ") noinline optnone {"))]);
        let tv = |file| sandbox.shell(&format!("tv opt {file} --opt opt-22 -p instcombine"));
        tv("empty.ll").exits(2).complains("empty.ll defines no function");
        tv("f.ll").exits(3).complains("`optnone`").complains("-disable-O0-optnone");
    }
}

#[rstest::rstest]
fn a_large_module_is_watched_in_parts(#[values("instcombine", "globaldce,instcombine")] passes: &str) {
    if have("opt-22") {
        let module: String = (0..200).map(|index| FOLDS.replace("@f", &format!("@f{index}"))).collect();
        let sandbox = Sandbox::with(&[("f.ll", &module)]);
        sandbox.script("opt", "{ opt-22 \"$@\" 2>&1 >&3 | tee -a dumps >&2; } 3>&1");
        sandbox.shell(&format!("tv opt f.ll --opt ./opt -p {passes}")).exits(0).prints("200 pairs: 200 proved");
        // The whole module before and after each change would be 400 copies.
        assert!(sandbox.read("dumps").len() < 100 * module.len());
    }
}

#[test]
fn a_large_module_has_the_steps_of_a_small_one() {
    if have("opt-22") && have("clang-22") {
        let program = "static int twice(int x) { return 2 * x; }
int f(int n) { int s = 0; for (int i = 0; i < 3; i++) s += twice(n); return s; }\n";
        let sandbox = Sandbox::with(&[("p.c", program)]);
        sandbox.shell("clang-22 -O2 -Xclang -disable-llvm-passes -S -emit-llvm p.c").exits(0);
        sandbox.write("large.ll", &format!("{};{}\n", sandbox.read("p.ll"), "-".repeat(1 << 16)));
        sandbox.script("opt", "echo \"$@\" >>calls; exec opt-22 \"$@\"");
        let steps = |file: &str| {
            let ran = sandbox.shell(&format!("tv opt {file} --opt ./opt -p 'default<O2>' --timeout 0.1 --json"));
            (ran.each("name"), ran.each("pass"), ran.json()["skipped_passes"].clone())
        };
        let small = steps("p.ll");
        assert!(small.1.iter().any(|pass| pass.starts_with("Loop")), "{small:?}");
        assert_eq!(steps("large.ll"), small);
        assert!(sandbox.read("calls").contains("-print-before-pass-number=1,"));
    }
}

#[test]
fn a_small_part_of_a_large_module_keeps_its_declarations() {
    if have("opt-22") {
        let function = |index| {
            format!(
                "define i8 @f{index}(i8 %x) nounwind {{\n  %y = mul i8 %x, 2\n  %r = call i8 @g(i8 %y)\n  ret i8 %r\n}}\n"
            )
        };
        let module: String = (0..60).map(function).chain(["declare i8 @g(i8)\n".into()]).collect();
        let ran = Sandbox::with(&[("m.ll", &module)])
            .shell("tv opt m.ll --opt opt-22 -p instcombine --timeout 60 --json")
            .exits(0);
        assert_eq!(ran.each("pass"), ["InstCombinePass"; 60]);
    }
}
