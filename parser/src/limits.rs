//! The largest inputs that are read. Anything past a limit is refused with a message that names it.

/// Bytes in one file.
pub const FILE_BYTES: usize = 256 << 20;
/// Levels of types, constants or metadata written inside one another; also levels within one named type.
pub const NESTING: u32 = 128;
/// Bits in an integer type.
pub const INTEGER_BITS: u32 = 1 << 16;
/// Elements in a vector type.
pub const VECTOR_LENGTH: u32 = 1 << 16;
/// Elements in an array type.
pub const ARRAY_LENGTH: u64 = u64::MAX;
