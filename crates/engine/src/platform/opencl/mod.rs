//! A thin layer over the little of OpenCL 1.2 that the GPU back end needs. It knows nothing of queens.
//!
//! `survey` lists the devices, and `capacity` reads a device's limits. This file opens a *connection* to one,
//! which holds its context and its compiled programs. `queue` has the buffers and the kernels, and runs
//! commands on them.

mod capacity;
mod queue;
mod survey;

use std::{
    ptr,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

pub use capacity::Capacity;
use opencl3::{
    context::{Context, context::CL_CONTEXT_PLATFORM},
    error_codes::ClError,
    program::Program,
};
pub(crate) use queue::{Buffer, ClKernel, Queue};
pub(super) use survey::survey;

use super::{device::Device, pool::lock};
use crate::error::Error;

/// A device with its OpenCL context. A context takes long to make, so all the counts of a process share one
/// connection to each device, until a call on it fails.
pub(crate) struct Connection {
    pub device: Device,
    pub capacity: Capacity,
    context: Context,
    /// The programs that have been compiled, each with its options and source as a key.
    programs: Mutex<Vec<(String, Arc<Program>)>>,
    /// Whether any call on this connection has failed.
    failed: AtomicBool,
}

impl Connection {
    /// Returns this process's connection to `device`. It makes a new one if there is none, or the last has
    /// failed.
    ///
    /// # Errors
    /// Fails if the device is no longer offered or cannot start.
    pub fn open(device: &Device) -> Result<Arc<Connection>, Error> {
        static CONNECTIONS: Mutex<Vec<Arc<Connection>>> = Mutex::new(Vec::new());
        let mut connections = lock(&CONNECTIONS);
        if let Some(known) = connections.iter().find(|known| known.device == *device && !known.has_failed()) {
            return Ok(Arc::clone(known));
        }
        let connection = Arc::new(Connection::new(device)?);
        connections.push(Arc::clone(&connection));
        Ok(connection)
    }

    fn new(device: &Device) -> Result<Connection, Error> {
        let handle =
            survey::find_handle(device).ok_or_else(|| Error::device(format!("{} is gone", device.name)))?;
        let cannot_start = |cause| failure(device, "start", cause);
        // Without this property, the specification leaves the choice of platform to the implementation.
        let properties = [CL_CONTEXT_PLATFORM, handle.platform().map_err(cannot_start)? as isize, 0];
        let context = Context::from_devices(&[handle.id()], &properties, None, ptr::null_mut())
            .map_err(cannot_start)?;
        let capacity = Capacity::read(device, handle).map_err(cannot_start)?;
        Ok(Connection {
            device: device.clone(),
            capacity,
            context,
            programs: Mutex::default(),
            failed: false.into(),
        })
    }

    fn has_failed(&self) -> bool {
        self.failed.load(Ordering::Relaxed)
    }

    /// Passes on the `result` of an OpenCL call. If the call has failed, this marks the connection as failed,
    /// and returns an error which says that the device "failed to" do `action`.
    fn check<T>(&self, action: &str, result: Result<T, ClError>) -> Result<T, Error> {
        result.map_err(|cause| {
            self.failed.store(true, Ordering::Relaxed);
            failure(&self.device, action, cause)
        })
    }

    /// Returns `source` as compiled with `options`. Each such pair is compiled only once.
    fn program(&self, source: &str, options: &str) -> Result<Arc<Program>, Error> {
        let key = format!("{options}\n{source}");
        let mut programs = lock(&self.programs);
        if let Some((_, program)) = programs.iter().find(|(known, _)| *known == key) {
            return Ok(Arc::clone(program));
        }
        let program =
            Program::create_and_build_from_source(&self.context, source, options).map_err(|log| {
                Error::device(format!("{} cannot compile the kernels: {log}", self.device.name))
            })?;
        let program = Arc::new(program);
        programs.push((key, Arc::clone(&program)));
        Ok(program)
    }
}

/// Returns the error which says that `device` failed to do `action`.
fn failure(device: &Device, action: &str, cause: ClError) -> Error {
    Error::device(format!("device {} ({}) failed to {action}: {cause}", device.index, device.name))
}
