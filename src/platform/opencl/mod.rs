//! The little of OpenCL 1.2 that the GPU back end needs: the devices, their contexts, and a `queue`.

mod queue;

use std::{
    ptr,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use opencl3::{
    context::{Context, context::CL_CONTEXT_PLATFORM},
    device::{self, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU},
    error_codes::{CL_PLATFORM_NOT_FOUND_KHR, ClError, DLOPEN_RUNTIME_LOAD_FAILED},
    platform::get_platforms,
    program::Program,
};
pub(crate) use queue::{Buffer, ClKernel, Queue};

use super::{
    device::{DRIVER_ADVICE, Device},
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
