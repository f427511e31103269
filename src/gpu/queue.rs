//! One in-order queue on one device, and the commands that go into it.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use opencl3::command_queue::{
    CL_QUEUE_PROFILING_ENABLE, CommandQueue, enqueue_copy_buffer_rect, enqueue_write_buffer, enqueue_write_buffer_rect,
};
use opencl3::context::Context;
use opencl3::error_codes::ClError;
use opencl3::event::Event as ClEvent;
use opencl3::kernel::set_kernel_arg;
use opencl3::memory::ClMem;
use opencl3::types::CL_BLOCKING;

use super::faults::Site;
use super::{Area, BlankArgument, Buffer, Compiler, Device, EmptyLaunch, Error, Faults, Program};

pub enum Argument<'a> {
    Buffer(&'a Buffer),
    Value(&'a [u8]),
}

pub struct Event(ClEvent);

/// A clone shares the queue.
#[derive(Clone)]
pub struct Gpu {
    pub device: Device,
    pub(super) context: Arc<Context>,
    pub(super) queue: Arc<CommandQueue>,
    faults: Faults,
}

impl Gpu {
    pub fn open(device: Device, faults: Faults) -> Result<Self, Error> {
        let _mark = super::listing::mark_driver_start();
        let context = faults.call(Site::Command, &device.name, "start", || Context::from_device(&device.handle))?;
        Self::in_context(Compiler { device, context: Arc::new(context), faults })
    }

    /// A queue of its own in the compiler's context, for another thread.
    pub fn in_context(Compiler { device, context, faults }: Compiler) -> Result<Self, Error> {
        let queue = faults.call(Site::Command, &device.name, "create a queue", || {
            CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)
        })?;
        Ok(Self { device, context, queue: Arc::new(queue), faults })
    }

    pub fn compiler(&self) -> Compiler {
        Compiler { device: self.device.clone(), context: Arc::clone(&self.context), faults: self.faults.clone() }
    }

    pub fn faults(&self) -> &Faults {
        &self.faults
    }

    pub(super) fn call<T>(
        &self,
        site: Site,
        action: &'static str,
        call: impl FnOnce() -> opencl3::Result<T>,
    ) -> Result<T, Error> {
        self.faults.call(site, &self.device.name, action, call)
    }

    /// Packs the rows `from` of `host` into `buffer`, after its first `row` rows. Returns when `host` has been read.
    pub fn write(&self, host: &[u8], from: Area, buffer: &Buffer, row: usize) -> Result<Event, Error> {
        let host = &host[from.offset..from.end()];
        let queue = self.queue.get();
        let memory = buffer.handle.get();
        let data = host.as_ptr().cast::<c_void>();
        self.call(Site::Command, "take an upload", || {
            // SAFETY: the call blocks, and `host` was cut to the rows that it reads. The driver checks the buffer.
            let event = unsafe {
                if from.is_contiguous() {
                    enqueue_write_buffer(queue, memory, CL_BLOCKING, row * from.width, host.len(), data, 0, ptr::null())
                } else {
                    enqueue_write_buffer_rect(
                        queue,
                        memory,
                        CL_BLOCKING,
                        [0, row, 0].as_ptr(),
                        [0; 3].as_ptr(),
                        from.region().as_ptr(),
                        from.width,
                        0,
                        from.pitch,
                        0,
                        data,
                        0,
                        ptr::null(),
                    )
                }
            };
            Ok(Event(ClEvent::new(event?)))
        })
    }

    /// Returns when the rows are in `host`.
    pub fn read(&self, buffer: &Buffer, from: Area, host: &mut [u8], to: Area) -> Result<Event, Error> {
        let host = &mut host[to.offset..to.end()];
        self.call(Site::Command, "return the pixels", || {
            // SAFETY: the call blocks, and `host` was cut to the rows that it writes. The driver checks the buffer.
            unsafe {
                if from.is_contiguous() && to.is_contiguous() {
                    return self.queue.enqueue_read_buffer(&buffer.handle, CL_BLOCKING, from.offset, host, &[]);
                }
                self.queue.enqueue_read_buffer_rect(
                    &buffer.handle,
                    CL_BLOCKING,
                    from.origin().as_ptr(),
                    [0; 3].as_ptr(),
                    to.region().as_ptr(),
                    from.pitch,
                    0,
                    to.pitch,
                    0,
                    host.as_mut_ptr().cast(),
                    &[],
                )
            }
        })
        .map(Event)
    }

    /// Enqueues a copy of rows from one buffer to another.
    pub fn copy(&self, source: &Buffer, from: Area, target: &Buffer, to: Area) -> Result<Event, Error> {
        self.call(Site::Command, "copy a buffer", || {
            // SAFETY: the arrays outlive the call, and the driver checks both areas against their buffers.
            let event = unsafe {
                enqueue_copy_buffer_rect(
                    self.queue.get(),
                    source.handle.get(),
                    target.handle.get(),
                    from.origin().as_ptr(),
                    to.origin().as_ptr(),
                    to.region().as_ptr(),
                    from.pitch,
                    0,
                    to.pitch,
                    0,
                    0,
                    ptr::null(),
                )
            };
            Ok(Event(ClEvent::new(event?)))
        })
    }

    /// Enqueues the program's kernel number `kernel`. The arguments must be the ones that it declares.
    pub fn launch(
        &self,
        program: &Program,
        kernel: usize,
        arguments: &[Argument<'_>],
        groups: [usize; 2],
        group: [usize; 2],
    ) -> Result<Event, Error> {
        let kernel = &program.kernels[kernel];
        let global = [groups[0] * group[0], groups[1] * group[1]];
        self.call(Site::Command, "run a kernel", || {
            for (index, argument) in (0..).zip(arguments) {
                // SAFETY: the driver copies each value before it returns, and `Program` is not `Sync`.
                unsafe {
                    match argument {
                        Argument::Buffer(buffer) => kernel.set_arg(index, &buffer.handle.get())?,
                        Argument::Value(bytes) => {
                            set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast())?
                        }
                    }
                }
            }
            // SAFETY: both arrays have two entries. Kernels stay inside their buffers, which Oclgrind checks.
            unsafe {
                self.queue.enqueue_nd_range_kernel(kernel.get(), 2, ptr::null(), global.as_ptr(), group.as_ptr(), &[])
            }
        })
        .map(Event)
    }

    /// Makes the driver finish compiling each of the program's kernels, unless it cannot run such a work-group at all.
    pub fn launch_on_nothing(&self, program: &Program, launch: &EmptyLaunch) -> Result<(), Error> {
        if launch.group[0] * launch.group[1] > program.max_group {
            return Ok(());
        }
        let blank = self.constant(&[0; 1024])?;
        let mut arguments = Vec::new();
        for argument in &launch.arguments {
            arguments.push(match argument {
                BlankArgument::Buffer => Argument::Buffer(&blank),
                BlankArgument::Value(bytes) => Argument::Value(bytes),
            });
        }
        for kernel in 0..program.kernels.len() {
            self.times(&self.launch(program, kernel, &arguments, [1, 1], launch.group)?)?;
        }
        Ok(())
    }

    pub fn finish(&self) -> Result<(), Error> {
        self.call(Site::Command, "finish its work", || self.queue.finish())
    }

    /// Waits for the command, and fails if the command did. Returns when it was queued, started and ended, in
    /// nanoseconds on the device's clock.
    pub fn times(&self, Event(event): &Event) -> Result<[u64; 3], Error> {
        self.call(Site::Command, "complete a command", || {
            event.wait()?;
            match event.command_execution_status()?.0 {
                status if status < 0 => Err(ClError(status)),
                _ => Ok([
                    event.profiling_command_queued()?,
                    event.profiling_command_start()?,
                    event.profiling_command_end()?,
                ]),
            }
        })
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // Some drivers crash if the process ends with commands in flight.
        let _ = self.queue.finish();
    }
}
