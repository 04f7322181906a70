//! The `tv` binary, run as a user runs it. A test that needs a program of LLVM's says so and passes where it is absent.

mod assume;
mod batch;
mod contract;
mod folds;
mod fuzz;
mod gpu;
mod input;
mod library;
mod lit;
mod machine;
mod merge;
mod modules;
mod newer;
mod opt;
mod processes;
mod project;
mod reduce;
mod reports;
mod run;
mod sandbox;
mod share;
mod tables;
