//! Buffers for CPU devices, mapped straight from the system.
//!
//! The driver's own come from `malloc`, which keeps what is freed, so the process would outgrow its budget. They are
//! also in ordinary pages, where first touching a buffer takes longer than most kernels that fill it.

use std::ffi::c_void;

use memmap2::{Advice, MmapMut};
use opencl3::context::Context;
use opencl3::error_codes::{CL_OUT_OF_HOST_MEMORY, ClError};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR, ClMem, set_mem_object_destructor_callback};
use opencl3::types::cl_mem;

/// Smaller buffers are left to the driver, because a process may have only so many mappings.
pub const LEAST_BYTES: usize = 256 << 10;
pub const HUGE_PAGE_BYTES: usize = 2 << 20;

extern "C" fn release(_: cl_mem, mapping: *mut c_void) {
    // SAFETY: this is the box that `allocate` leaked, and the driver calls this once, when it has done with it.
    drop(unsafe { Box::from_raw(mapping.cast::<MmapMut>()) });
}

pub fn allocate(context: &Context, bytes: usize) -> opencl3::Result<Buffer<u8>> {
    let alignment = if bytes >= HUGE_PAGE_BYTES { HUGE_PAGE_BYTES } else { 1 };
    let mut mapping = MmapMut::map_anon(bytes + alignment - 1).map_err(|_| ClError(CL_OUT_OF_HOST_MEMORY))?;
    let skipped = mapping.as_ptr().align_offset(alignment);
    if bytes >= HUGE_PAGE_BYTES {
        // Only advice: where the system declines it, ordinary pages serve.
        let _ = mapping.advise_range(Advice::HugePage, skipped, bytes);
    }
    let start = mapping[skipped..].as_mut_ptr().cast();
    // SAFETY: `bytes` bytes from `start` are mapped, and stay so until the driver calls `release`.
    unsafe {
        let buffer = Buffer::create(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, start)?;
        set_mem_object_destructor_callback(buffer.get(), release, Box::into_raw(Box::new(mapping)).cast())?;
        Ok(buffer)
    }
}
