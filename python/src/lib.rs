//! The library's calls, as Python functions. `queens_count/_native.pyi` has their types, and the modules beside it
//! give them their public form.

mod boards;
mod convert;
mod count;
mod remote;
mod waiting;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        boards::{Board, Solutions, Steps},
        convert::{MismatchError, Setup},
        count::{Count, merge},
        remote::{Journal, Worker},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn run_program(py: Python, program: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| queens::cli::main(program, arguments))
    }
}
