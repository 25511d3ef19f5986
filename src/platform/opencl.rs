//! The little of OpenCL 1.2 that the GPU back end needs.
//!
//! Every command is waited for before its call returns. So no host memory or buffer is ever in use
//! behind Rust's back, and a device's failure shows at the command that caused it.
#![allow(unsafe_code)]

use std::{
    ptr,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use opencl3::{
    command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue},
    context::{Context, context::CL_CONTEXT_PLATFORM},
    device::{self, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU},
    error_codes::{CL_PLATFORM_NOT_FOUND_KHR, ClError, DLOPEN_RUNTIME_LOAD_FAILED},
    event::Event,
    kernel,
    memory::{self, CL_MEM_READ_WRITE, ClMem},
    platform::get_platforms,
    program::Program,
    types::CL_BLOCKING,
};

use super::{
    devices::{DRIVER_ADVICE, Device},
    pool::lock,
};
use crate::Error;

fn handles() -> Result<Vec<(Device, device::Device)>, Error> {
    // Some loaders set themselves up on the first call, without a lock of their own.
    static LOADING: Mutex<()> = Mutex::new(());
    let _loading = lock(&LOADING);
    let platforms = match get_platforms() {
        Ok(platforms) => platforms,
        Err(ClError(CL_PLATFORM_NOT_FOUND_KHR)) => Vec::new(),
        Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED)) => {
            return Err(Error::unsupported(format!(
                "OpenCL is not installed; install its loader (on Debian, ocl-icd-libopencl1), and {DRIVER_ADVICE}"
            )));
        }
        Err(cause) => return Err(Error::device(format!("OpenCL cannot list its drivers: {cause}"))),
    };
    let mut handles = Vec::new();
    let listed = platforms.iter().try_for_each(|platform| {
        for handle in platform.get_devices(CL_DEVICE_TYPE_ALL)?.into_iter().map(device::Device::new) {
            let device = Device {
                index: handles.len(),
                name: handle.name()?.trim().to_owned(),
                memory: handle.global_mem_size()?,
                driver: format!("{} {}", platform.name()?.trim(), handle.driver_version()?.trim()),
                is_gpu: handle.dev_type()? & CL_DEVICE_TYPE_GPU != 0,
            };
            handles.push((device, handle));
        }
        Ok(())
    });
    listed.map_err(|cause: ClError| Error::device(format!("OpenCL cannot list its devices: {cause}")))?;
    if handles.is_empty() {
        return Err(Error::unsupported(format!("OpenCL has no device; {DRIVER_ADVICE}")));
    }
    Ok(handles)
}

pub(super) fn devices() -> Result<Vec<Device>, Error> {
    Ok(handles()?.into_iter().map(|(device, _)| device).collect())
}

/// What a device has room for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capacity {
    /// In bytes: in all, in one buffer, and local to a work-group.
    pub memory: u64,
    pub largest_buffer: u64,
    pub local_memory: u64,
    /// The most threads in a work-group.
    pub group_size: usize,
    pub compute_units: usize,
}

/// A device with a context. The context takes long to make, so there is one for each process.
pub(crate) struct Connection {
    pub device: Device,
    pub capacity: Capacity,
    context: Context,
    /// By their source and options.
    programs: Mutex<Vec<(String, Arc<Program>)>>,
    failed: AtomicBool,
}

impl Connection {
    pub fn to(device: &Device) -> Result<Arc<Connection>, Error> {
        static OPEN: Mutex<Vec<Arc<Connection>>> = Mutex::new(Vec::new());
        let mut open = lock(&OPEN);
        if let Some(known) = open.iter().find(|known| known.device == *device && !known.has_failed()) {
            return Ok(Arc::clone(known));
        }
        let found = handles()?.into_iter().find(|(listed, _)| listed == device);
        let (_, handle) = found.ok_or_else(|| Error::device(format!("{} is gone", device.name)))?;
        let connect = || {
            // Without this property, the specification leaves the platform to the implementation.
            let platform = [CL_CONTEXT_PLATFORM, handle.platform()? as isize, 0];
            let capacity = Capacity {
                memory: device.memory,
                largest_buffer: handle.max_mem_alloc_size()?,
                local_memory: handle.local_mem_size()?,
                group_size: handle
                    .max_work_item_sizes()?
                    .into_iter()
                    .take(1)
                    .fold(handle.max_work_group_size()?, usize::min),
                compute_units: handle.max_compute_units()? as usize,
            };
            let suits = handle.endian_little()? && cfg!(target_endian = "little");
            Ok((suits, capacity, Context::from_devices(&[handle.id()], &platform, None, ptr::null_mut())?))
        };
        let (suits, capacity, context) = connect().map_err(|cause| failure(device, "start", cause))?;
        if !suits {
            return Err(Error::unsupported(format!(
                "{} and this CPU are not both little-endian",
                device.name
            )));
        }
        let connection = Arc::new(Connection {
            device: device.clone(),
            capacity,
            context,
            programs: Mutex::default(),
            failed: false.into(),
        });
        open.push(Arc::clone(&connection));
        Ok(connection)
    }

    fn has_failed(&self) -> bool {
        self.failed.load(Ordering::Relaxed)
    }

    /// Turns a failed call into an error, and remembers it.
    fn check<T>(&self, action: &str, result: Result<T, ClError>) -> Result<T, Error> {
        result.map_err(|cause| {
            self.failed.store(true, Ordering::Relaxed);
            failure(&self.device, action, cause)
        })
    }

    fn program(&self, source: &str, options: &str) -> Result<Arc<Program>, Error> {
        let (mut programs, key) = (lock(&self.programs), format!("{options}\n{source}"));
        if let Some((_, program)) = programs.iter().find(|(known, _)| *known == key) {
            return Ok(Arc::clone(program));
        }
        let built = Program::create_and_build_from_source(&self.context, source, options);
        let program = Arc::new(built.map_err(|log| {
            Error::device(format!("{} cannot compile the kernels: {log}", self.device.name))
        })?);
        programs.push((key, Arc::clone(&program)));
        Ok(program)
    }
}

fn failure(device: &Device, action: &str, cause: ClError) -> Error {
    Error::device(format!("device {} ({}) failed to {action}: {cause}", device.index, device.name))
}

/// An OpenCL object. The crate panics if releasing one fails, as it may once its device has failed,
/// so it is then left unreleased.
struct Held<T> {
    object: Option<T>,
    connection: Arc<Connection>,
}

impl<T> Held<T> {
    fn new(connection: &Arc<Connection>, action: &str, made: Result<T, ClError>) -> Result<Held<T>, Error> {
        Ok(Held { object: Some(connection.check(action, made)?), connection: Arc::clone(connection) })
    }

    fn get(&self) -> &T {
        self.object.as_ref().expect("an object until it is dropped")
    }

    fn get_mut(&mut self) -> &mut T {
        self.object.as_mut().expect("an object until it is dropped")
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        if self.connection.has_failed() {
            std::mem::forget(self.object.take());
        }
    }
}

/// Words in a device's memory. It has none until it is given room.
#[derive(Default)]
pub(crate) struct Buffer {
    memory: Option<Held<memory::Buffer<u32>>>,
    words: usize,
}

impl Buffer {
    fn memory(&mut self) -> &mut memory::Buffer<u32> {
        self.memory.as_mut().expect("room in a buffer that is used").get_mut()
    }
}

pub(crate) struct ClKernel(Held<kernel::Kernel>);

impl ClKernel {
    /// Whether a work-group of this many threads fits the device, with the kernel's registers and local memory.
    pub fn fits(&self, threads: usize) -> Result<bool, Error> {
        let connection = &self.0.connection;
        let id = connection.context.default_device();
        let most = connection.check("describe a kernel", self.0.get().get_work_group_size(id))?;
        let local = connection.check("describe a kernel", self.0.get().get_local_mem_size(id))?;
        Ok(threads <= most && local <= connection.capacity.local_memory)
    }
}

/// Runs commands on a device, one at a time.
pub(crate) struct Queue {
    queue: Held<CommandQueue>,
    /// In kernels and in clearing memory, by the device's clock.
    pub busy: Duration,
}

impl Queue {
    pub fn new(connection: &Arc<Connection>) -> Result<Queue, Error> {
        let made = CommandQueue::create_default(&connection.context, CL_QUEUE_PROFILING_ENABLE);
        Ok(Queue { queue: Held::new(connection, "start", made)?, busy: Duration::ZERO })
    }

    pub fn connection(&self) -> &Arc<Connection> {
        &self.queue.connection
    }

    /// The kernel called `name` in `source`, which is compiled once for each `options`.
    pub fn kernel(&self, source: &str, options: &str, name: &str) -> Result<ClKernel, Error> {
        let program = self.connection().program(source, options)?;
        Held::new(self.connection(), "load a kernel", kernel::Kernel::create(&program, name)).map(ClKernel)
    }

    /// Makes `buffer` hold at least `words`. If it has to grow, it loses what it held.
    pub fn reserve(&self, buffer: &mut Buffer, words: usize) -> Result<(), Error> {
        // A buffer may not be empty.
        let words = words.max(1);
        if buffer.words < words {
            // The old room is freed first, so that the old and the new never add up.
            *buffer = Buffer::default();
            // SAFETY: there is no host pointer.
            let made = unsafe {
                memory::Buffer::create(&self.connection().context, CL_MEM_READ_WRITE, words, ptr::null_mut())
            };
            let action = format!("give {} MiB of its memory", words.div_ceil(1 << 18));
            *buffer = Buffer { memory: Some(Held::new(self.connection(), &action, made)?), words };
        }
        Ok(())
    }

    /// Makes the first `words` of `buffer` zero, with room for them.
    pub fn clear(&mut self, buffer: &mut Buffer, words: usize) -> Result<(), Error> {
        /// NVIDIA's driver has hung on filling 12 GB at once.
        const AT_ONCE: usize = 1 << 28;
        self.reserve(buffer, words)?;
        for start in (0..words).step_by(AT_ONCE) {
            let bytes = 4 * AT_ONCE.min(words - start);
            // SAFETY: the range is whole words within the buffer, and OpenCL copies the pattern.
            let queued =
                unsafe { self.queue.get().enqueue_fill_buffer(buffer.memory(), &[0], 4 * start, bytes, &[]) };
            self.busy += self.wait("clear memory", queued)?;
        }
        Ok(())
    }

    /// Copies `words` into `buffer`, from its word `at`.
    pub fn write(&self, buffer: &mut Buffer, at: usize, words: &[u32]) -> Result<(), Error> {
        assert!(!words.is_empty() && at + words.len() <= buffer.words);
        // SAFETY: the range is within the buffer, and the call blocks until `words` is no longer needed.
        let queued = unsafe {
            self.queue.get().enqueue_write_buffer(buffer.memory(), CL_BLOCKING, 4 * at, words, &[])
        };
        self.wait("take data", queued).map(drop)
    }

    /// The first `words` of `buffer`.
    pub fn read(&self, buffer: &mut Buffer, words: usize) -> Result<Vec<u32>, Error> {
        assert!((1..=buffer.words).contains(&words));
        let mut copy = vec![0; words];
        // SAFETY: the range is within the buffer, and the call blocks until `copy` is written.
        let queued =
            unsafe { self.queue.get().enqueue_read_buffer(buffer.memory(), CL_BLOCKING, 0, &mut copy, &[]) };
        self.wait("give data", queued).map(|_| copy)
    }

    /// Runs `groups` work-groups of `threads`, and gives the time that they took.
    ///
    /// # Safety
    /// The kernel takes these `buffers` and then `parameters`, a struct of the same layout. With
    /// them it stays within the buffers: on a CPU device those are this process's own memory.
    pub unsafe fn launch<P>(
        &mut self,
        kernel: &mut ClKernel,
        [groups, threads]: [usize; 2],
        buffers: &mut [&mut Buffer],
        parameters: &P,
    ) -> Result<Duration, Error> {
        assert!(groups > 0);
        let kernel = kernel.0.get();
        let mut start = || {
            // SAFETY: the caller vouches for the arguments. `&mut ClKernel` keeps other threads from
            // setting them, and the two sizes outlive the call.
            unsafe {
                for (index, buffer) in (0..).zip(buffers.iter_mut()) {
                    kernel.set_arg(index, &buffer.memory().get())?;
                }
                kernel.set_arg(buffers.len() as u32, parameters)?;
                self.queue.get().enqueue_nd_range_kernel(
                    kernel.get(),
                    1,
                    ptr::null(),
                    &(groups * threads),
                    &threads,
                    &[],
                )
            }
        };
        let queued = start();
        let took = self.wait("run a kernel", queued)?;
        self.busy += took;
        Ok(took)
    }

    /// Waits for a command, and gives its time. Waiting fails if the command did.
    fn wait(&self, action: &str, queued: Result<Event, ClError>) -> Result<Duration, Error> {
        let event = Held::new(self.connection(), action, queued)?;
        let event = event.get();
        let nanoseconds = event.wait().and_then(|()| {
            Ok(event.profiling_command_end()?.saturating_sub(event.profiling_command_start()?))
        });
        self.connection().check(action, nanoseconds).map(Duration::from_nanos)
    }
}
