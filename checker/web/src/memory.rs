//! The allocator, which keeps a check within `--max-memory`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::host;

static HELD: AtomicUsize = AtomicUsize::new(0);
static MOST: AtomicUsize = AtomicUsize::new(usize::MAX);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Allows this many bytes beyond those that are held now, or all that the browser gives.
pub fn limit(bytes: Option<u64>) {
    let more = bytes.and_then(|bytes| usize::try_from(bytes).ok()).unwrap_or(usize::MAX);
    MOST.store(HELD.load(Relaxed).saturating_add(more), Relaxed);
}

struct Counting;

impl Counting {
    fn granted(freed: usize, wanted: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        let held = (HELD.load(Relaxed) - freed).saturating_add(wanted);
        let memory = if held <= MOST.load(Relaxed) { allocate() } else { std::ptr::null_mut() };
        if memory.is_null() {
            host::out_of_memory();
        }
        HELD.store(held, Relaxed);
        memory
    }
}

// SAFETY: each method hands its arguments to `System` and returns what that does, or does not return.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        Counting::granted(0, layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        Counting::granted(0, layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        Counting::granted(layout.size(), size, || unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(memory, layout) }
    }
}
