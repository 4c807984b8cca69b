//! Trainings elsewhere. Problems, tasks and outcomes travel as bytes that only the same [`BUILD`] reads.

use serde::{Serialize, de::DeserializeOwned};

use crate::Error;
use crate::family::Task;
use crate::outcome::Outcome;
use crate::problem::Problem;

/// The version, and a fingerprint of the code that trains. A checkpoint or a worker of another build is of no use.
pub const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("SOURCE_FINGERPRINT"));

/// Carries work to [`Worker`]s, through a cluster's own scheduler.
pub trait Executor: Sync {
    /// Takes the argument of [`Worker::new`], for all batches until the next call. Each target of a fit has its own.
    fn share(&self, problem: Vec<u8>) -> Result<(), String>;

    /// Has [`Worker::run`] called on each of `tasks`, and calls `on_done` with each one's position and result in any
    /// order. It asks `should_stop` several times a second, and once that says so it cuts the tasks that have begun
    /// and gives up the rest.
    fn run(
        &self,
        tasks: Vec<Vec<u8>>,
        on_done: &mut (dyn FnMut(usize, &[u8]) + Send),
        should_stop: &(dyn Fn() -> bool + Sync),
    ) -> Result<(), String>;
}

/// Holds a fit's rows, and runs its tasks.
pub struct Worker(Problem<'static>);

impl Worker {
    /// From the bytes given to [`Executor::share`].
    pub fn new(problem: &[u8]) -> Result<Self, Error> {
        decode(problem).map(Self)
    }

    /// Runs one task on the calling thread. Once `should_stop` says so, it ends with the weights so far.
    pub fn run(&self, task: &[u8], should_stop: &dyn Fn() -> bool) -> Result<Vec<u8>, Error> {
        Ok(encode(&decode::<Task>(task)?.run(&self.0, should_stop)?))
    }
}

pub(super) fn run(
    executor: &dyn Executor,
    tasks: &[&Task],
    finish: &(dyn Fn(usize, Outcome) + Sync),
    should_stop: &(dyn Fn() -> bool + Sync),
) -> Result<(), Error> {
    let mut result = Ok(());
    let mut on_done = |position, bytes: &[u8]| match decode(bytes) {
        Ok(outcome) => finish(position, outcome),
        Err(error) => result = Err(error),
    };
    executor.run(tasks.iter().map(encode).collect(), &mut on_done, should_stop).map_err(Error::Execution)?;
    result
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("it is plain data")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes)
        .map_err(|error| Error::Execution(format!("a message of the cluster is damaged: {error}")))
}
