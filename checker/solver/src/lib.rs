//! Decides queries over terms: by testing, by SAT and by Z3.
