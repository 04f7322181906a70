//! A translation validator for LLVM IR.
