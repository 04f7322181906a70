//! Makes a module of the tutorial's code, so that it is compiled and run as a test.

use std::path::Path;
use std::{env, fs, io};

const TUTORIAL: &str = "../docs/tutorial.md";

fn main() -> io::Result<()> {
    // The test of the cases lists them as it is compiled, so a new case must trigger a rebuild.
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed={TUTORIAL}");

    let text = fs::read_to_string(TUTORIAL)?;
    let code: String = text.split("```").filter_map(|block| block.strip_prefix("rust")).collect();
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("tutorial.rs"), code)
}
