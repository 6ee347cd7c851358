//! Hands control to the host now and then.
//!
//! Go cannot preempt compiled WebAssembly, so a long call would stall a whole operator at its next garbage collection.
//! Growing the memory by nothing returns to Go for a moment. There is no clock, so work is counted instead.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

/// A collection needs several turns, so they should be well under a millisecond apart.
const WORK_BETWEEN_TURNS: isize = 1024;

// With one thread, these are plain loads and stores.
static WORK_LEFT: AtomicIsize = AtomicIsize::new(WORK_BETWEEN_TURNS);
static IS_WANTED: AtomicBool = AtomicBool::new(true);

/// The unit is at most half a microsecond. The allocator counts its own calls; a long loop that makes none calls this.
#[inline(always)]
pub fn count_work(work: usize) {
    let left = WORK_LEFT.load(Relaxed) - work as isize;
    WORK_LEFT.store(left, Relaxed);
    if left < 0 {
        give_turn();
    }
}

/// For a host that gains nothing by them: each costs V8 a new `ArrayBuffer`.
pub fn give_no_turns() {
    IS_WANTED.store(false, Relaxed);
}

#[cold]
#[inline(never)]
fn give_turn() {
    WORK_LEFT.store(WORK_BETWEEN_TURNS, Relaxed);
    if IS_WANTED.load(Relaxed) {
        core::arch::wasm32::memory_grow(0, 0);
    }
}
