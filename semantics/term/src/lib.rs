//! Hash-consed bit-vector terms, normalised as they are built.
