//! `tv share`. The tests in `checker/web` open its links in the page.

use base64::Engine;
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, WRONG, halves};

const BASE: &str = "https://example.org/tv/";

/// What the printed link holds.
fn request(ran: Ran) -> Value {
    let link = ran.exits(0).stdout;
    let packed = link.trim_end().strip_prefix(&format!("{BASE}#v1=")).unwrap_or_else(|| panic!("{link}"));
    let deflated = base64::engine::general_purpose::URL_SAFE_NO_PAD.decode(packed).unwrap();
    serde_json::from_slice(&miniz_oxide::inflate::decompress_to_vec(&deflated).unwrap()).unwrap()
}

#[test]
fn a_link_holds_the_texts_and_the_flags_but_no_path() {
    let (src, tgt) = halves(WRONG, "f");
    let sandbox = Sandbox::with(&[("pair.ll", WRONG), ("a.ll", &src), ("b.ll", &tgt)]);
    assert_eq!(
        request(sandbox.shell(&format!("tv share pair.ll --infer flags --base '{BASE}#old'"))),
        json!({ "texts": [WRONG], "flags": [], "infer": "flags" })
    );
    let flags = "--widths 1-4,5,8 -disable-undef-input --assume llvm --timeout 2.5 --function @f --bidirectional";
    let words =
        ["--no-undef-input", "--assume=llvm", "--timeout=2.5", "--function=f", "--bidirectional", "--widths=1-5,8"];
    assert_eq!(
        request(sandbox.shell(&format!("TV_SHARE_BASE={BASE} tv share a.ll - {flags} < b.ll"))),
        json!({ "texts": [src, tgt], "flags": words })
    );
}

#[test]
fn what_the_page_could_not_open_is_refused() {
    let huge = format!("{WRONG};{}", " ".repeat(4 << 20));
    let sandbox = Sandbox::with(&[("pair.ll", WRONG), ("bad.ll", "define i8 @f("), ("huge.ll", &huge)]);
    let share = |rest: &str| sandbox.shell(&format!("TV_SHARE_BASE={BASE} tv share {rest}")).exits(2);
    share("bad.ll").complains("bad.ll:1:");
    share("huge.ll").complains("too large for a link");
    share("pair.ll --confirm").complains("takes no --confirm");
    share("pair.ll --base example.org").complains("must be like");
    share("pair.ll --infer flags --bidirectional").complains("one direction");
    share("- -").complains("only one side");
    sandbox.shell("env -u TV_SHARE_BASE tv share pair.ll").exits(2).complains("--base");
}
