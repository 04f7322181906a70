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
