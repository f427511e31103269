//! Memory on the device, and pinned memory on the host.

use std::ffi::c_void;
use std::ops::{Deref, DerefMut};
use std::ptr;
use std::sync::Arc;

use opencl3::command_queue::CommandQueue;
use opencl3::memory::{
    Buffer as ClBuffer, CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY,
    CL_MEM_READ_WRITE, ClMem,
};
use opencl3::types::{CL_BLOCKING, cl_mem};

use super::faults::Site;
use super::{Error, Gpu};

pub struct Buffer {
    pub(super) handle: ClBuffer<u8>,
    bytes: usize,
}

impl Buffer {
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

/// Rows inside a larger block of memory. All but `rows` are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub offset: usize,
    pub pitch: usize,
    pub width: usize,
    pub rows: usize,
}

impl Area {
    pub fn flat(bytes: usize) -> Self {
        Self { offset: 0, pitch: bytes, width: bytes, rows: 1 }
    }

    pub fn end(self) -> usize {
        self.offset + (self.rows - 1) * self.pitch + self.width
    }

    pub fn is_contiguous(self) -> bool {
        self.pitch == self.width
    }

    pub(super) fn origin(self) -> [usize; 3] {
        [self.offset % self.pitch, self.offset / self.pitch, 0]
    }

    pub(super) fn region(self) -> [usize; 3] {
        [self.width, self.rows, 1]
    }
}

/// Host memory that the device can write directly, several times as fast as ordinary memory.
pub struct Pinned {
    buffer: ClBuffer<u8>,
    queue: Arc<CommandQueue>,
    start: cl_mem,
    bytes: usize,
}

// SAFETY: the mapping belongs to this value alone, and OpenCL lets any thread unmap it.
unsafe impl Send for Pinned {}

impl Deref for Pinned {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: `bytes` bytes were mapped and zeroed at `start`, and stay mapped until the drop.
        unsafe { std::slice::from_raw_parts(self.start.cast(), self.bytes) }
    }
}

impl DerefMut for Pinned {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`, and no command ever names this buffer.
        unsafe { std::slice::from_raw_parts_mut(self.start.cast(), self.bytes) }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: `start` is this buffer's mapping, and no borrow of it is left.
        let unmapped = unsafe { self.queue.enqueue_unmap_mem_object(self.buffer.get(), self.start, &[]) };
        // On a lost device there is nothing left to unmap.
        let _ = unmapped.and_then(|event| event.wait());
    }
}

impl Gpu {
    pub fn allocate(&self, bytes: usize) -> Result<Buffer, Error> {
        log::trace!("allocating {bytes} bytes");
        let handle = self.call(Site::Allocate, "allocate a buffer", || {
            #[cfg(target_os = "linux")]
            if self.device.kind == super::DeviceKind::Cpu && bytes >= super::mapped::LEAST_BYTES {
                return super::mapped::allocate(&self.context, bytes);
            }
            // SAFETY: no host pointer is passed.
            unsafe { ClBuffer::create(&self.context, CL_MEM_READ_WRITE, bytes, ptr::null_mut()) }
        })?;
        Ok(Buffer { handle, bytes })
    }

    /// A read-only copy of `data`, made without waiting for the queue.
    pub fn constant(&self, data: &[u8]) -> Result<Buffer, Error> {
        let flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
        let handle = self.call(Site::Allocate, "allocate a table", || {
            // SAFETY: with CL_MEM_COPY_HOST_PTR the driver only reads `data`, and only during this call.
            unsafe { ClBuffer::create(&self.context, flags, data.len(), data.as_ptr() as *mut c_void) }
        })?;
        Ok(Buffer { handle, bytes: data.len() })
    }

    pub fn pinned(&self, bytes: usize) -> Result<Pinned, Error> {
        self.call(Site::Allocate, "allocate pinned memory", || {
            let flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
            let mut start: cl_mem = ptr::null_mut();
            // SAFETY: no host pointer is passed; the map blocks, and covers exactly the bytes that are then zeroed.
            unsafe {
                let buffer = ClBuffer::create(&self.context, flags, bytes, ptr::null_mut())?;
                let access = CL_MAP_READ | CL_MAP_WRITE;
                self.queue.enqueue_map_buffer(&buffer, CL_BLOCKING, access, 0, bytes, &mut start, &[])?;
                start.cast::<u8>().write_bytes(0, bytes);
                Ok(Pinned { buffer, queue: Arc::clone(&self.queue), start, bytes })
            }
        })
    }
}
