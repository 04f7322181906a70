//! `tv opt` on whole builds, `tv cc`, and the cache.

use rstest::rstest;
use serde_json::{Value, json};

use crate::sandbox::{HARD, Ran, Sandbox, halves, have};

const TV_OPT: &str = "tv opt --skip-interprocedural --timeout 60 --json";
const TIMES_FOUR: &str = "unsigned f(unsigned x) { return x * FACTOR; }\n";

fn have_llvm() -> bool {
    have("opt-22") && have("clang-22")
}

fn by_function(ran: &Ran, field: &str) -> Vec<Value> {
    ran.json()["by_function"].as_array().unwrap().iter().map(|function| function[field].clone()).collect()
}

/// Two files, each with flags of its own, and one that is not optimised.
fn project() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("src/a.c", TIMES_FOUR),
        ("src/b b.cpp", "namespace ns {\nint g(int x) { return x * 8; }\nint g(long x) { return x * 2; }\n}\n"),
        ("src/slow.c", "int h(void) { return 1; }\n"),
        ("build/flags", "-O1 -DFACTOR=4"),
    ]);
    let database = json!([
        { "directory": ".", "file": "../src/a.c", "command": "ccache clang-22 @flags -MD -Werror -c ../src/a.c -o a.o" },
        { "directory": ".", "file": "../src/b b.cpp", "arguments": ["/absent/g++", "-Os", "-c", "../src/b b.cpp"] },
        { "directory": ".", "file": "../src/slow.c", "command": "clang-22 -c ../src/slow.c" },
    ]);
    sandbox.write("build/compile_commands.json", &format!("\u{feff}{database}"));
    sandbox
}

#[test]
fn each_file_of_a_database_has_its_own_flags() {
    if have_llvm() {
        let sandbox = project();
        let ran = sandbox.shell(&format!("{TV_OPT} build/compile_commands.json")).exits(0);
        assert_eq!(by_function(&ran, "file"), ["src/a.c", "src/b b.cpp", "src/b b.cpp"]);
        assert_eq!(by_function(&ran, "source")[2], json!({ "file": "src/b b.cpp", "line": 3, "column": 0 }));
        assert_eq!(sandbox.shell("ls build").stdout, "compile_commands.json\nflags\n");

        let chosen =
            |flags: &str| by_function(&sandbox.shell(&format!("{TV_OPT} build {flags}")).exits(0), "demangled");
        assert_eq!(chosen("--file '*.cpp' --function 'ns::g(long)'"), ["ns::g(long)"]);
        assert_eq!(chosen("--function ns::g"), ["ns::g(int)", "ns::g(long)"]);
        assert_eq!(chosen("--file slow --passes function-attrs").len(), 1);
        sandbox.shell("tv opt build --file slow").exits(2).complains("nothing is compiled with optimisation");
        sandbox.shell("tv opt build --file absent").exits(2).complains("--file absent matches no file");
        let table = sandbox.shell("tv opt build").exits(0).prints("of 3 changed functions in full");
        table.prints("ns::g(long)  src/b b.cpp:3").prints("Compiled without optimisation: 1 file");
    }
}

#[rstest]
#[case("tv opt f.ll", "needs --passes")]
#[case("mkdir build; tv opt build", "has no compile_commands.json, and no record")]
#[case("tv opt broken.json", "broken.json is no compilation database")]
#[case("tv opt empty.json", "empty.json lists no file")]
#[case("tv opt future.tv-unit", "is no record of `tv cc` of schema 1")]
#[case("tv opt f.ll -p dce --plugin absent.so", "cannot read the plugin absent.so")]
#[case("tv opt f.ll -p dce --cache f.ll", "cannot create f.ll")]
#[case("tv cc ./absent -c f.ll", "cannot run ./absent")]
fn bad_input_is_named(#[case] command: &str, #[case] message: &str) {
    if have("opt-22") {
        let files =
            [("f.ll", ""), ("broken.json", "[{"), ("empty.json", "[]"), ("future.tv-unit", "; {\"schema\":2}\n")];
        Sandbox::with(&files).shell(command).exits(2).complains(message);
    }
}

#[test]
fn a_build_with_tv_cc_is_the_same_and_is_checked_later() {
    if have_llvm() {
        let sandbox = Sandbox::with(&[("a.c", TIMES_FOUR), ("broken.c", "int")]);
        let compile = "clang-22 -O2 -DFACTOR=4 -c a.c -o";
        sandbox.shell(&format!("{compile} plain.o && tv cc {compile} a.o && cmp plain.o a.o")).exits(0);
        sandbox.shell("tv cc clang-22 -O2 -c broken.c").exits(1).complains("broken.c:1:4: error");
        sandbox
            .shell("tv cc clang-22 --version && tv cc clang-22 -MM a.c")
            .exits(0)
            .prints("clang version")
            .prints("a.o: a.c");
        assert_eq!(by_function(&sandbox.shell(&format!("rm a.c; {TV_OPT} .")).exits(0), "name"), ["f"]);

        // The build goes on where clang cannot follow its compiler, but the check does not pass.
        sandbox.script("gcc", "true");
        sandbox.shell("tv cc ./gcc -O2 -fonly-gcc -c broken.c -o b.o").exits(0);
        sandbox.shell(&format!("{TV_OPT} .")).exits(2).complains("could not record").complains("-fonly-gcc");
    }
}

#[test]
fn rust_is_checked_as_a_file_and_under_cargo() {
    if have("opt-22") && have("cargo") && Sandbox::with(&[]).shell("rustc -vV").stdout.contains("LLVM version: 22") {
        let manifest = "[package]\nname = \"small\"\nedition = \"2021\"\n[workspace]\n";
        let code = "\npub fn f(x: u32) -> u32 { x * 4 }\n";
        let sandbox = Sandbox::with(&[("Cargo.toml", manifest), ("src/lib.rs", code)]);
        let ran = sandbox.shell(&format!("{TV_OPT} src/lib.rs")).exits(0);
        assert_eq!(by_function(&ran, "demangled"), ["lib::f"]);
        let build = "RUSTC_WRAPPER=tv cargo build --release --offline --target-dir target";
        let ran = sandbox.shell(&format!("{build} && {TV_OPT} target --function small::f")).exits(0);
        assert_eq!(by_function(&ran, "source"), [json!({ "file": "src/lib.rs", "line": 2, "column": 0 })]);
    }
}

#[rstest]
#[case("k.cu", "threadIdx.x")]
#[case("k.hip", "__builtin_amdgcn_workitem_id_x()")]
fn device_code_is_checked(#[case] file: &str, #[case] lane: &str) {
    if have_llvm() {
        let launch = "extern \"C\" int hipLaunchKernel(...);";
        let kernel = format!("{launch}\n__global__ void k(int *d) {{ d[{lane}] *= 4; }}\n");
        let ran =
            Sandbox::with(&[(file, &kernel)]).shell(&format!("{TV_OPT} {file} --timeout 0.2 --function k -p sroa"));
        assert_eq!(by_function(&ran, "demangled"), ["k(int*)"]);
        assert_eq!([ran.each("pass"), ran.each("file")], [["SROAPass"], [file]]);
    }
}

#[test]
fn a_second_run_checks_only_what_has_changed() {
    if have_llvm() {
        let program = |step| format!("int f(int x) {{ return x * 4; }}\nint g(int x) {{ return x * {step}; }}\n");
        let sandbox = Sandbox::with(&[("p.c", &program(8))]);
        sandbox.script("opt", "echo \"$@\" >>calls; exec opt-22 \"$@\" $(cat more)");
        let recalled = |flags: &str| {
            let tv =
                format!("touch more; : >calls; {TV_OPT} p.c --opt ./opt --clang clang-22 -p sroa,instcombine {flags}");
            let ran = sandbox.shell(&tv).exits(0);
            assert_eq!(ran.each("verdict"), ["proved"; 4]);
            (ran.json()["recalled"].as_u64().unwrap(), sandbox.read("calls").contains("-print-changed"))
        };
        assert_eq!([recalled(""), recalled(""), recalled("--no-cache")], [(0, true), (4, false), (0, true)]);
        assert_eq!(recalled("--single-threaded"), (0, true));
        sandbox.write("p.c", &format!("// Every line moves.\n{}", program(16)));
        assert_eq!(recalled(""), (2, true));
        // The same wrapper now runs another opt.
        sandbox.write("more", "-strip-debug");
        assert!(recalled("").1);
        sandbox.shell("for entry in .cache/tv/v1/*/*/*; do echo '{' >$entry; done").exits(0);
        assert_eq!(recalled(""), (0, true));
    }
}

#[test]
fn what_was_undecided_is_checked_again_with_more_time_or_on_request() {
    let (src, tgt) = halves(HARD, "f");
    let dumps = format!("*** IR Dump At Start ***\n{src}*** IR Dump After Clever on f ***\n{tgt}");
    let sandbox = Sandbox::with(&[("f.ll", &src), ("dumps", &dumps)]);
    sandbox.script("opt", "cat dumps >&2; echo output");
    let tv = |flags: &str| sandbox.shell(&format!("tv opt f.ll --opt ./opt -p clever {flags}")).exits(3);
    let recalled = |flags: &str| tv(&format!("--json {flags}")).json()["recalled"] == 1;
    let runs = ["--timeout 0.1", "--timeout 0.1", "--timeout 0.2", "--timeout 0.1", "--timeout 0.1 --retry"];
    assert_eq!(runs.map(recalled), [false, true, false, true, false]);
    tv("--timeout 0.1")
        .prints("Undecided\n")
        .prints("@f        f.ll    0/1     unknown (timeout): Clever")
        .prints("--retry");
}

#[test]
fn a_project_shards_and_resumes() {
    if have_llvm() {
        let sandbox = project();
        let shard =
            |index: u32| sandbox.shell(&format!("{TV_OPT} build --no-cache --shard {index}/2 -o {index}.log")).exits(0);
        assert_eq!(shard(1).json()["recalled"], 0);
        sandbox.shell("tv merge 1.log").exits(3).complains("shard 2/2");
        let (first, again) = (shard(2), shard(2));
        assert_eq!(again.json()["recalled"], first.each("verdict").len());
        sandbox.shell("tv merge 1.log 2.log").exits(0).prints("of 3 changed functions").prints("ns::g(int)");
    }
}

#[test]
fn a_program_that_is_undefined_to_begin_with_is_named() {
    if have_llvm() {
        let program = "int a[4];\nint main(void) {\n  for (int i = 0; i <= 4; i++)\n    a[i] = i;\n}\n";
        let sandbox = Sandbox::with(&[("ub.c", program), ("fine.c", &program.replace("<=", "<"))]);
        let undefined = |file: &str| sandbox.shell(&format!("{TV_OPT} {file} -p sroa")).json()["undefined"].clone();
        assert_eq!(undefined("ub.c")[0]["source"]["line"], 4);
        assert_eq!([undefined("fine.c"), undefined("ub.c --no-run")], [json!([]), json!([])]);
        sandbox.write("always.c", &program.replace("void", "int c, char **v"));
        sandbox.write("usage.c", "int main(int c, char **v) { return *v[1]; }\n");
        assert_eq!(["always.c", "usage.c"].map(|file| undefined(file) == json!([])), [false, true]);
        sandbox.shell("tv opt ub.c -p sroa").prints("The program itself has undefined behaviour, at ub.c:4");
    }
}

/// Each command of the page is run, and must print the lines that follow it.
#[test]
fn the_manual_leads_from_a_broken_program_to_a_report() {
    let sandbox = Sandbox::with(&[]);
    if !have_llvm() || sandbox.shell("test -d $(llvm-config-22 --includedir)/llvm/Passes").status != 0 {
        return eprintln!("skipped: LLVM's headers are not installed");
    }
    sandbox.shell(&format!("cp '{}'/../examples/miscompiled/* .", env!("CARGO_MANIFEST_DIR"))).exits(0);
    let page = include_str!("../../../docs/miscompiled.md");
    let sessions = page.split("```console").skip(1).filter_map(|rest| rest.split("```").next());
    for exchange in sessions.flat_map(|session| session.split("\n$ ").skip(1)) {
        let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let ran = sandbox.shell(command).exits(command.starts_with("tv ").into());
        expected.lines().fold(ran, Ran::prints);
    }

    let issue = sandbox.read("bug/1-is_overdrawn/issue.md");
    assert!(issue.lines().count() <= 80 && issue.lines().nth(2) == Some("```diff") && !issue.contains(" !"), "{issue}");
    sandbox.shell("tv bug/1-is_overdrawn/issue.md").exits(1);

    // The cache does not hide the refutation, and the page has a step behind each mark.
    let again = "tv opt ledger.c --plugin MergeAdds.so --function is_overdrawn";
    for flags in ["", "", "--html page.html"] {
        sandbox.shell(&format!("{again} {flags}")).exits(1).prints("refuted at ledger.c:5: MergeAdds");
    }
    let html = sandbox.read("page.html");
    assert!(html.matches("href=\"#step-").count() == html.matches("id=\"step-").count() && html.contains("#step-2"));
    assert!(html.contains("<td class=\"removed\">  %add1 = add nsw i32 %add, 700000000</td>"), "{html}");
}
