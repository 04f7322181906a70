//! The `tv` command.

fn main() {
    tv::cli::main()
}
