//! Long work runs on a thread of its own, while the caller's thread answers Ctrl-C and shows the progress.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ofr_core::{Error, Progress};
use pyo3::prelude::*;

use crate::error::Result;

const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
/// Interrupted work has this long to end. After that it is left to end by itself.
const GRACE: Duration = Duration::from_millis(500);

/// What the work and its watcher share.
#[derive(Default)]
pub struct Watch {
    pub interrupt: AtomicBool,
    latest: Mutex<Option<Progress>>,
}

impl Watch {
    pub fn report(&self, progress: Progress) {
        *self.latest.lock().expect("no holder panics") = Some(progress);
    }

    fn look(&self, py: Python, show: &Py<PyAny>) -> PyResult<()> {
        py.check_signals()?;
        let latest = self.latest.lock().expect("no holder panics").take();
        if let Some(Progress { phase, done, best_rmse }) = latest {
            show.call1(py, (phase, done, best_rmse))?;
        }
        Ok(())
    }
}

/// Runs `work` without the GIL. An exception from a signal or from `show` interrupts it.
pub fn run<T: Send + 'static>(
    py: Python,
    show: &Py<PyAny>,
    work: impl FnOnce(&Watch) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (watch, (sender, receiver)) = (Arc::new(Watch::default()), channel());
    let shared = Arc::clone(&watch);
    std::thread::Builder::new().spawn(move || drop(sender.send(work(&shared)))).map_err(PyErr::from)?;
    py.detach(move || {
        loop {
            let received = receiver.recv_timeout(BETWEEN_LOOKS);
            if let Err(exception) = Python::attach(|py| watch.look(py, show)) {
                watch.interrupt.store(true, Ordering::Relaxed);
                let _ = receiver.recv_timeout(GRACE);
                return Err(exception.into());
            }
            match received {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::Execution("the fit crashed; standard error has the cause".into()).into());
                }
            }
        }
    })
}
