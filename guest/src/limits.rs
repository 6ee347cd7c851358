//! What the engine refuses to work on, so that no input costs unbounded time or memory.

pub const INPUT_BYTES: usize = 64 << 20;
pub const HOSTS: usize = 100_000;
pub const DEPTH: usize = 64;
/// Keys and values in all files together: 100,000 hosts with network data fit.
pub const VALUES: usize = 8_000_000;
/// Values that aliases may add to a file, beyond one for each of its bytes.
pub const ALIASED_VALUES: usize = 100_000;
