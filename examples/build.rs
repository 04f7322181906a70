//! The test of the cases lists them as it is compiled, so a new case must trigger a rebuild.

fn main() {
    println!("cargo::rerun-if-changed=cases");
}
