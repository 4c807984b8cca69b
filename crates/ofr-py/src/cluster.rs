//! Both ends of a cluster. `python/ofr/_cluster.py` carries the bytes between them.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use ofr_core::Executor;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::error::Result;

/// The client's end: a `Cluster` of Python.
pub struct Cluster {
    object: Py<PyAny>,
    /// The exception that ended the fit, to be raised as it is.
    failure: Mutex<Option<PyErr>>,
}

impl Cluster {
    pub fn new(object: Py<PyAny>) -> Self {
        Self { object, failure: Mutex::default() }
    }

    pub fn into_failure(self) -> Option<PyErr> {
        self.failure.into_inner().expect("no holder panics")
    }

    fn call<T>(&self, call: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> std::result::Result<T, String> {
        Python::attach(|py| call(self.object.bind(py))).map_err(|exception| {
            *self.failure.lock().expect("no holder panics") = Some(exception);
            "the cluster failed".to_owned()
        })
    }
}

impl Executor for Cluster {
    fn share(&self, problem: Vec<u8>) -> std::result::Result<(), String> {
        self.call(|cluster| cluster.call_method1("share", (problem,)).map(drop))
    }

    fn run(
        &self,
        tasks: Vec<Vec<u8>>,
        on_done: &mut (dyn FnMut(usize, &[u8]) + Send),
        should_stop: &(dyn Fn() -> bool + Sync),
    ) -> std::result::Result<(), String> {
        if should_stop() {
            return Ok(());
        }
        self.call(|cluster| cluster.call_method1("submit", (tasks,)).map(drop))?;
        while let Some(finished) = self.call(|cluster| {
            cluster.call_method1("collect", (should_stop(),))?.extract::<Option<Vec<(usize, PyBackedBytes)>>>()
        })? {
            finished.iter().for_each(|(position, outcome)| on_done(*position, outcome));
        }
        Ok(())
    }
}

/// A worker's end: one fit's rows.
#[pyclass(frozen, module = "ofr._ofr")]
pub struct Worker {
    worker: ofr_core::Worker,
    /// Batches count from 1, and those up to this one are over.
    cut_batch: AtomicU64,
}

#[pymethods]
impl Worker {
    #[new]
    fn new(py: Python, problem: &[u8]) -> Result<Self> {
        Ok(Self { worker: py.detach(|| ofr_core::Worker::new(problem))?, cut_batch: AtomicU64::new(0) })
    }

    /// The outcome of a task, or none if its batch was cut before it began.
    fn run(&self, py: Python, task: &[u8], batch: u64) -> Result<Option<Vec<u8>>> {
        let should_stop = || batch <= self.cut_batch.load(Ordering::Relaxed);
        Ok(py.detach(|| (!should_stop()).then(|| self.worker.run(task, &should_stop)).transpose())?)
    }

    /// Ends the trainings of this batch and earlier ones, or of all, with their weights so far.
    #[pyo3(signature = (batch = None))]
    fn cut(&self, batch: Option<u64>) {
        self.cut_batch.fetch_max(batch.unwrap_or(u64::MAX), Ordering::Relaxed);
    }
}
