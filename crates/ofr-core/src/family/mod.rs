//! The families of members. Each owns its recipe, its estimate of work and its training.
//!
//! A training is a pure function of a [`Problem`] and a [`Task`]. Both searches are built on this, and so can an
//! experiment be: describe the trainings and give them to a [`crate::Runner`].

mod kernel;
mod network;
pub(crate) mod quadratic;
pub(crate) mod trees;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::outcome::Outcome;
use crate::problem::Problem;

pub use kernel::KernelTask;
pub use network::{Blueprint, NetworkTask, Ramps};
pub use quadratic::QuadraticTask;
pub use trees::{Combination, TreesTask};

/// One training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "most tasks are networks, and a batch holds a few dozen")]
pub enum Task {
    /// Of a network.
    Network(NetworkTask),
    /// Of a population of Gaussian processes.
    Kernel(KernelTask),
    /// Of a sum of trees.
    Trees(TreesTask),
    /// Of a quadratic.
    Quadratic(QuadraticTask),
}

impl Task {
    /// Trains on the calling thread. Once `should_stop` says so, it ends with what it has.
    pub fn run(&self, problem: &Problem, should_stop: &dyn Fn() -> bool) -> Result<Outcome, Error> {
        match self {
            Self::Network(task) => task.run(problem, should_stop),
            Self::Kernel(task) => Ok(task.run(problem, should_stop)),
            Self::Trees(task) => Ok(task.run(problem, should_stop)),
            Self::Quadratic(task) => Ok(task.run(problem)),
        }
    }

    /// An estimate of its time, in multiply-adds.
    pub(crate) fn work(&self, problem: &Problem) -> f64 {
        match self {
            Self::Network(task) => task.work(problem),
            Self::Kernel(task) => task.work(problem),
            Self::Trees(task) => task.work(problem),
            Self::Quadratic(_) => 0.0,
        }
    }

    /// The same on another split.
    pub(crate) fn on(&self, split: usize) -> Self {
        match self.clone() {
            Self::Network(task) => Self::Network(NetworkTask { split, ..task }),
            Self::Kernel(task) => Self::Kernel(KernelTask { split, ..task }),
            Self::Trees(task) => Self::Trees(TreesTask { split, ..task }),
            Self::Quadratic(_) => Self::Quadratic(QuadraticTask { split }),
        }
    }

    /// Whether a checkpoint keeps only the outcome's scores.
    pub(crate) fn is_score_only(&self) -> bool {
        matches!(self, Self::Network(task) if task.score_only)
    }
}

impl From<NetworkTask> for Task {
    fn from(task: NetworkTask) -> Self {
        Self::Network(task)
    }
}

impl From<KernelTask> for Task {
    fn from(task: KernelTask) -> Self {
        Self::Kernel(task)
    }
}

impl From<TreesTask> for Task {
    fn from(task: TreesTask) -> Self {
        Self::Trees(task)
    }
}
