//! `memcmp`, a word at a time. The toolchain's own goes byte by byte, and every comparison of texts ends in it.

#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, length: usize) -> i32 {
    const WORD: usize = size_of::<u64>();
    let mut at = 0;
    // SAFETY: the caller promises `length` readable bytes at both addresses, and no read here goes beyond them.
    unsafe {
        while length - at >= WORD {
            let difference = left.add(at).cast::<u64>().read_unaligned() ^ right.add(at).cast::<u64>().read_unaligned();
            if difference != 0 {
                // WebAssembly is little-endian, so the lowest bits are the first byte.
                at += difference.trailing_zeros() as usize / 8;
                break;
            }
            at += WORD;
        }
        while at < length {
            let difference = i32::from(*left.add(at)) - i32::from(*right.add(at));
            if difference != 0 {
                return difference;
            }
            at += 1;
        }
    }
    0
}
