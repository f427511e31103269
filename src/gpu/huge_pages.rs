//! Buffers for CPU devices. In ordinary pages, first touching a buffer takes longer than most kernels that fill it.

use std::ffi::c_void;

use memmap2::{Advice, MmapMut};
use opencl3::context::Context;
use opencl3::error_codes::{CL_OUT_OF_HOST_MEMORY, ClError};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR, ClMem, set_mem_object_destructor_callback};
use opencl3::types::cl_mem;

pub const PAGE_BYTES: usize = 2 << 20;

extern "C" fn release(_: cl_mem, mapping: *mut c_void) {
    // SAFETY: this is the box that `allocate` leaked, and the driver calls this once, when it has done with it.
    drop(unsafe { Box::from_raw(mapping.cast::<MmapMut>()) });
}

pub fn allocate(context: &Context, bytes: usize) -> opencl3::Result<Buffer<u8>> {
    let mut mapping = MmapMut::map_anon(bytes + PAGE_BYTES).map_err(|_| ClError(CL_OUT_OF_HOST_MEMORY))?;
    let skipped = mapping.as_ptr().align_offset(PAGE_BYTES);
    // Only advice: where the system declines it, ordinary pages serve.
    let _ = mapping.advise_range(Advice::HugePage, skipped, bytes);
    let start = mapping[skipped..].as_mut_ptr().cast();
    // SAFETY: `bytes` bytes from `start` are mapped, and stay so until the driver calls `release`.
    unsafe {
        let buffer = Buffer::create(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, start)?;
        set_mem_object_destructor_callback(buffer.get(), release, Box::into_raw(Box::new(mapping)).cast())?;
        Ok(buffer)
    }
}
