//! Counts, estimates and merges.

use std::{path::PathBuf, time::Duration};

use pyo3::{exceptions::PyValueError, prelude::*, types::PyDict};
use queens::{Cancel, Checkpoints, Goal, Report, Split};

use crate::{
    boards::Board,
    convert::{Raise, Setup, Whole, choice},
    remote::Journal,
    waiting::wait_for,
};

/// What a report's goal asked for, if it agrees with the published values.
pub fn answer<'py>(py: Python<'py>, report: Report) -> PyResult<Bound<'py, PyAny>> {
    let Report { solutions, unique, branches, squares, .. } = report.checked().or_raise()?;
    match (branches, squares) {
        (Some(branches), _) => {
            Vec::from_iter(branches.into_iter().map(|branch| (branch.columns, branch.solutions)))
                .into_pyobject(py)
        }
        (_, Some(squares)) => Vec::from_iter(squares.rows()).into_pyobject(py),
        _ => Ok(unique.unwrap_or(solutions).into_pyobject(py)?.into_any()),
    }
}

#[pyclass(frozen, module = "queens_count._native")]
pub struct Count(queens::Count);

#[pymethods]
impl Count {
    #[new]
    #[pyo3(signature = (board, goal, setup, *, method=None, checkpoint=None))]
    fn new(
        board: &Board,
        goal: &str,
        setup: &Setup,
        method: Option<&str>,
        checkpoint: Option<PathBuf>,
    ) -> PyResult<Count> {
        let goal = match goal {
            "solutions" => Goal::Solutions,
            "unique" => Goal::Unique,
            "squares" => Goal::Squares,
            "branches-1" => Goal::Branches(Split::OneRow),
            "branches-2" => Goal::Branches(Split::TwoRows),
            _ => match goal.strip_prefix("turn-") {
                Some(turn) => Goal::Turn(turn.parse().or_raise()?),
                None => return Err(PyValueError::new_err("a table of branches is of 1 or 2 rows")),
            },
        };
        let count = queens::Count::new(board.0.n()).position(board.0.clone()).goal(goal);
        let count = count.setup(setup.0.clone()).method(choice(method)?);
        Ok(Count(checkpoint.into_iter().fold(count, queens::Count::checkpoint)))
    }

    fn run<'py>(&self, py: Python<'py>, watcher: &Bound<PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (count, cancel) = self.cancellable();
        answer(py, wait_for(py, &cancel, Some(watcher), |observe| count.run_with(observe))?)
    }

    fn estimate<'py>(
        &self,
        py: Python<'py>,
        budget: Option<f64>,
        seed: Whole<u64>,
        watcher: &Bound<PyAny>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let budget = budget.map(Duration::try_from_secs_f64).transpose();
        let budget =
            budget.map_err(|cause| PyValueError::new_err(format!("the budget is no time: {cause}")))?;
        let (count, cancel) = self.cancellable();
        let found = wait_for(py, &cancel, Some(watcher), |observe| count.estimate(budget, seed.0, observe))?;
        let fields = PyDict::new(py);
        fields.set_item("core_seconds", found.core_seconds)?;
        fields.set_item("likely_range", (found.core_seconds_low, found.core_seconds_high))?;
        fields.set_item("device_seconds", found.device_seconds)?;
        fields.set_item("wall_seconds", found.wall_seconds)?;
        fields.set_item("unit_seconds", found.unit_seconds)?;
        fields.set_item("memory", found.memory)?;
        fields.set_item("threads", found.threads)?;
        fields.set_item("method", found.method.to_string())?;
        Ok(fields)
    }

    fn journal(&self, py: Python) -> PyResult<Journal> {
        let (count, cancel) = self.cancellable();
        Ok(Journal::new(py.detach(|| count.journal()).or_raise()?, cancel))
    }
}

impl Count {
    fn cancellable(&self) -> (queens::Count, Cancel) {
        let cancel = Cancel::new();
        (self.0.clone().cancel(cancel.clone()), cancel)
    }
}

/// The total of some checkpoints, if they have it, and the share that is done.
#[pyfunction]
pub fn merge(
    py: Python,
    files: Vec<PathBuf>,
    output: Option<PathBuf>,
    watcher: &Bound<PyAny>,
) -> PyResult<(Option<u128>, f64)> {
    wait_for(py, &Cancel::new(), Some(watcher), |observe| {
        let checkpoints = match &output {
            Some(output) => Checkpoints::read_with_output(&files, output)?,
            None => Checkpoints::read(&files)?,
        };
        checkpoints.warnings().iter().cloned().map(queens::Event::Warning).for_each(&mut *observe);
        output.iter().try_for_each(|path| checkpoints.save(path))?;
        let report = checkpoints.merge(Goal::Solutions, observe)?.report.map(Report::checked).transpose()?;
        Ok((report.map(|report| report.solutions), checkpoints.share_done()))
    })
}
