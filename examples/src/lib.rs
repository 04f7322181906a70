//! The motivating bugs, and small passes with their property tests.
