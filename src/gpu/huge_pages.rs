//! Asks Linux for huge pages behind the host's large blocks, which are the pixels on their way to and from a device.
//!
//! In ordinary pages, first touching a photo's memory takes longer than sending it to a GPU, running an edit and
//! reading the result back.

use std::alloc::{GlobalAlloc, Layout, System};

use super::mapped::HUGE_PAGE_BYTES;

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

fn advised(start: *mut u8, bytes: usize) -> *mut u8 {
    if bytes >= 2 * HUGE_PAGE_BYTES && !start.is_null() {
        let skipped = start.align_offset(HUGE_PAGE_BYTES);
        let length = (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
        // SAFETY: the range lies inside the block, and this advice changes no byte. Where it is declined, nothing changes.
        unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
    start
}

// SAFETY: every call goes to the system's allocator as it came, and its result comes back as it is.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as above.
        unsafe { System.realloc(start, layout, bytes) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(start, layout) }
    }
}
