//! Enumerates the executions of small concurrent programs under RC11.
