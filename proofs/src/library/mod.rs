//! The rewrites that LLVM makes of library calls, each beside a near miss.

use tv_engine::{Config, Unit};

#[test]
fn each_rewrite_gets_the_verdict_that_its_name_says() {
    let module = tv_parser::parse_module("rewrites.ll", include_str!("rewrites.ll")).unwrap();
    let unit = |side: &str, name: &str| Unit {
        module: &module,
        function: module.function(&format!("{side}_{name}")).unwrap(),
    };
    let mut config = Config::default();
    config.timeout = std::time::Duration::from_secs(60);
    let mut faults = Vec::new();
    for name in module.functions.iter().filter_map(|function| function.name.strip_prefix("src_")) {
        let expected = match name.rsplit('_').next() {
            Some("wrong") => "refuted",
            Some("unsure") => "unknown",
            _ => "proved",
        };
        let verdict = tv_engine::check(unit("src", name), unit("tgt", name), &config).verdict;
        if verdict.name() != expected {
            faults.push(format!("{name} is {}", verdict.name()));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
