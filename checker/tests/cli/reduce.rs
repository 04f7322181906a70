//! `tv reduce`.

use crate::sandbox::{RIGHT, Sandbox, have};

/// A function of 50 instructions, with `comparison` in its middle.
fn haystack(comparison: &str) -> String {
    let chain = |prefix: &str, from: &str| -> String {
        let link = |n: usize| format!("  %{prefix}{} = {} i32 %{prefix}{n}, %y\n", n + 1, ["add", "xor", "sub"][n % 3]);
        format!("  %{prefix}0 = add i32 {from}, 1\n") + &(0..20).map(link).collect::<String>()
    };
    format!(
        "declare void @log(i32)\ndefine i32 @f(i32 noundef %x, i32 noundef %y, i1 noundef %early) {{\nentry:\n{}  \
         call void @log(i32 %a20)\n  br i1 %early, label %out, label %main\nmain:\n  %c = icmp {comparison} i32 %a20, 77\n  \
         %wide = zext i1 %c to i32\n{}  br label %out\nout:\n  %r = phi i32 [ 0, %entry ], [ %b20, %main ]\n  ret i32 %r\n}}\n",
        chain("a", "%x"),
        chain("b", "%wide"),
    )
}

#[test]
fn a_pair_shrinks_to_its_difference() {
    let sandbox = Sandbox::with(&[("s.ll", &haystack("ult")), ("t.ll", &haystack("ule"))]);
    let reduce = "tv reduce s.ll t.ll --output small --reduce-time 300";
    let json = sandbox.shell(&format!("{reduce} --json")).exits(1).json();
    assert_eq!(json["reduced"]["instructions_before"], 49);
    assert!(json["reduced"]["instructions"].as_u64() <= Some(4), "{}", sandbox.read("small.src.ll"));
    assert_eq!(sandbox.read("small.src.ll").replace("icmp ult", "icmp ule"), sandbox.read("small.tgt.ll"));
    sandbox.shell("tv small.src.ll small.tgt.ll").exits(1);
    sandbox.shell(reduce).exits(2).complains("small.src.ll exists");
}

/// Reduces a pair of `@f`, and gives the instructions that are left of each side.
fn reduced(src: &str, tgt: &str) -> [Vec<String>; 2] {
    let sandbox = Sandbox::with(&[("s.ll", src), ("t.ll", tgt)]);
    sandbox.shell("tv reduce s.ll t.ll --output small --reduce-time 300").exits(1);
    let instructions =
        |text: String| text.lines().filter_map(|line| line.strip_prefix("  ")).map(String::from).collect();
    ["small.src.ll", "small.tgt.ll"].map(|name| instructions(sandbox.read(name)))
}

#[test]
fn unlike_control_flow_goes_and_the_fault_stays() {
    let src = "define void @f(ptr %p, ptr %q, i8 noundef %k) {
entry:\n  store i8 9, ptr %q\n  %one = icmp eq i8 %k, 1\n  br i1 %one, label %a, label %next
next:\n  %two = icmp eq i8 %k, 2\n  br i1 %two, label %a, label %b
a:\n  store i8 3, ptr %p\n  ret void
b:\n  store i8 4, ptr %q\n  ret void\n}";
    let tgt = "define void @f(ptr %p, ptr %q, i8 noundef %k) {
start:\n  store i8 9, ptr %q\n  switch i8 %k, label %other [ i8 1, label %both  i8 2, label %both ]
both:\n  store i8 5, ptr %p\n  ret void
other:\n  store i8 4, ptr %q\n  ret void\n}";
    assert_eq!(reduced(src, tgt), [["store i8 3, ptr %p", "ret void"], ["store i8 5, ptr %p", "ret void"]]);
}

#[test]
fn stores_that_the_target_has_merged_go() {
    let store = |n: u8| format!("  %p{n} = getelementptr i8, ptr %p, i64 {n}\n  store i8 7, ptr %p{n}\n");
    let src = format!("define void @f(ptr %p) {{\n{}  ret void\n}}", (0..9).map(store).collect::<String>());
    let tgt = "define void @f(ptr %p) {\n  store <8 x i8> splat (i8 7), ptr %p, align 1\n  ret void\n}";
    let [src, tgt] = reduced(&src, tgt);
    assert_eq!(src, ["%p8 = getelementptr i8, ptr %p, i64 8", "store i8 7, ptr %p8", "ret void"]);
    assert_eq!(tgt, ["ret void"]);
}

#[test]
fn with_a_pass_the_target_stays_its_real_output() {
    let sandbox = Sandbox::with(&[("s.ll", &haystack("ult"))]);
    sandbox.script("opt", "sed 's/icmp ult/icmp ule/'");
    sandbox
        .shell("tv reduce s.ll --opt ./opt --passes bad -o small --reduce-time 300")
        .exits(1)
        .prints("from 49 to 2 ");
    assert_eq!(sandbox.shell("./opt <small.src.ll").stdout, sandbox.read("small.tgt.ll"));
    if have("opt-22") {
        sandbox.shell("opt-22 -disable-output small.src.ll").exits(0);
    }
}

#[test]
fn dead_code_stays_if_the_pass_needs_it() {
    let sandbox = Sandbox::with(&[("s.ll", &haystack("ult").replace("main:\n", "main:\n  %bait = mul i32 %x, 3\n"))]);
    sandbox.script("opt", "sed '/%bait = mul/,$ s/icmp ult/icmp ule/'");
    sandbox.shell("tv reduce s.ll --opt ./opt --passes bad --reduce-time 300").exits(1).prints("from 50 to 4 ");
}

#[test]
fn a_right_pair_cannot_be_reduced() {
    Sandbox::with(&[("p.ll", RIGHT)]).shell("tv reduce p.ll").exits(2).complains("no pair is refuted (1 proved)");
}

#[test]
fn a_stem_may_be_a_folder() {
    let sandbox = Sandbox::with(&[("p.ll", crate::sandbox::WRONG)]);
    sandbox.shell("tv reduce p.ll --reduce-time 0 -o out/").exits(1);
    sandbox.shell("tv out/src.ll out/tgt.ll").exits(1);
}
