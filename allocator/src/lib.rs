//! The allocator of the WebAssembly builds: talc, behind a free list for each small size.
//!
//! A request's trees are many small blocks. With talc alone, a `check` of 100 hosts took a tenth longer. This is a crate
//! of its own so that it is built for speed, while the engine is built for size.
#![cfg(target_family = "wasm")]

mod turns;

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr::null_mut;

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};
pub use turns::{count_work, give_no_turns};

/// Small blocks have sizes, and addresses, that are multiples of this.
const GRAIN: usize = 8;
const LARGEST_SMALL: usize = 512;
const CHUNK: Layout = Layout::new::<[u64; 4096]>();

struct Allocator {
    talc: WasmDynamicTalc,
    /// By size in grains. A free block starts with the address of the next.
    free: [Cell<*mut u8>; LARGEST_SMALL / GRAIN + 1],
    /// The part of the latest chunk that no block has used yet.
    unused: Cell<*mut u8>,
    unused_bytes: Cell<usize>,
}

// SAFETY: this target has one thread.
#[cfg(not(target_feature = "atomics"))]
unsafe impl Sync for Allocator {}

#[global_allocator]
static ALLOCATOR: Allocator = Allocator {
    talc: new_wasm_dynamic_allocator(),
    free: [const { Cell::new(null_mut()) }; _],
    unused: Cell::new(null_mut()),
    unused_bytes: Cell::new(0),
};

/// A small block's size in grains.
#[inline(always)]
fn grains(size: usize, align: usize) -> Option<usize> {
    (size <= LARGEST_SMALL && align <= GRAIN).then_some(size.div_ceil(GRAIN))
}

/// The work that goes with an allocation: a large block is about to be filled.
#[inline(always)]
fn work_for(size: usize) -> usize {
    4 + size / 32
}

impl Allocator {
    #[inline(always)]
    fn carve(&self, bytes: usize) -> *mut u8 {
        if self.unused_bytes.get() < bytes {
            // SAFETY: a chunk's size is not zero.
            let chunk = unsafe { self.talc.alloc(CHUNK) };
            if chunk.is_null() {
                return chunk;
            }
            self.unused.set(chunk);
            self.unused_bytes.set(CHUNK.size());
        }
        self.unused_bytes.set(self.unused_bytes.get() - bytes);
        self.unused.replace(self.unused.get().wrapping_add(bytes))
    }
}

// SAFETY: a layout alone decides whether its block is small, so each block returns to where it came from. A small
// block has at least one grain, which holds an address, and is in a free list only while nobody owns it.
unsafe impl GlobalAlloc for Allocator {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count_work(work_for(layout.size()));
        let Some(grains) = grains(layout.size(), layout.align()) else { return unsafe { self.talc.alloc(layout) } };
        let block = self.free[grains].get();
        if block.is_null() {
            return self.carve(grains * GRAIN);
        }
        self.free[grains].set(unsafe { block.cast::<*mut u8>().read() });
        block
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count_work(1);
        match grains(layout.size(), layout.align()) {
            Some(grains) => unsafe { block.cast::<*mut u8>().write(self.free[grains].replace(block)) },
            None => unsafe { self.talc.dealloc(block, layout) },
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (grains(layout.size(), layout.align()), grains(size, layout.align())) {
            (None, None) => {
                count_work(work_for(size));
                unsafe { self.talc.realloc(block, layout, size) }
            }
            (old, new) if old == new => block,
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, layout.size().min(size));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}
