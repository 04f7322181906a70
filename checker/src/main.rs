//! The `tv` command.

#[global_allocator]
static ALLOCATOR: tv::cli::Allocator = tv::cli::Allocator;

fn main() {
    tv::cli::main()
}
