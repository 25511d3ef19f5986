//! Arguments from Python, and errors for it.

use std::{error::Error as _, io, str::FromStr};

use pyo3::{
    exceptions::{PyOverflowError, PyRuntimeError, PyValueError},
    prelude::*,
};
use queens::{ErrorKind, Numbering};

pyo3::create_exception!(
    queens_count,
    MismatchError,
    PyRuntimeError,
    "A count differs from a published value, from another count of the same unit, or from its self-check."
);

pub trait Raise<T> {
    /// With the exception that suits the library's error.
    fn or_raise(self) -> PyResult<T>;
}

impl<T> Raise<T> for Result<T, queens::Error> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match error.kind() {
            ErrorKind::Invalid | ErrorKind::Unsupported | ErrorKind::Checkpoint => {
                PyValueError::new_err(error.message(Numbering::FromZero))
            }
            ErrorKind::Io => {
                let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
                io::Error::new(cause.map_or(io::ErrorKind::Other, io::Error::kind), error.to_string()).into()
            }
            ErrorKind::Mismatch => MismatchError::new_err(error.to_string()),
            _ => PyRuntimeError::new_err(error.to_string()),
        })
    }
}

/// One of the library's named choices; by default, its automatic one.
pub fn choice<T: FromStr<Err = queens::Error> + Default>(name: Option<&str>) -> PyResult<T> {
    name.map_or_else(|| Ok(T::default()), str::parse).or_raise()
}

/// A number for which being out of range is a `ValueError`, as all other bad input is.
pub struct Whole<T>(pub T);

impl<'a, 'py, T: FromPyObject<'a, 'py, Error = PyErr>> FromPyObject<'a, 'py> for Whole<T> {
    type Error = PyErr;

    fn extract(number: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        T::extract(number).map(Whole).map_err(|error| {
            match error.is_instance_of::<PyOverflowError>(number.py()) {
                true => PyValueError::new_err(format!("{} is negative, or far too large", *number)),
                false => error,
            }
        })
    }
}

/// What work runs on.
#[pyclass(frozen, module = "queens_count._native")]
pub struct Setup(pub queens::Setup);

#[pymethods]
impl Setup {
    #[new]
    #[pyo3(signature = (*, threads=None, kernel=None, device=None, memory=None))]
    fn new(
        threads: Option<Whole<usize>>,
        kernel: Option<&str>,
        device: Option<Bound<PyAny>>,
        memory: Option<Whole<u64>>,
    ) -> PyResult<Setup> {
        Ok(Setup(queens::Setup {
            threads: threads.map(|threads| threads.0),
            kernel: choice(kernel)?,
            devices: choice(device.map(|device| device.to_string()).as_deref())?,
            memory: memory.map(|bytes| bytes.0),
            ..queens::Setup::default()
        }))
    }
}
