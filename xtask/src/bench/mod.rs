//! `cargo xtask bench`: time and memory through the real binary, beside the peers in the same run.

mod commands;
mod tables;
mod trainer;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::shell::{self, Measured};

const PEERS: [&str; 7] = ["jax", "optax", "scikit-learn", "pandas", "catboost", "onnxruntime", "numpy"];

/// Time the trainer, the commands and the Python package, beside their peers. Keep the machine quiet meanwhile
#[derive(clap::Args)]
pub struct Bench {
    /// What to time [default: all]
    parts: Vec<Part>,
    /// The folder with the thesis's train_base.csv and val_base.csv [default: ../shared/thesis/data if it exists,
    /// or else simulated rows]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A Python that has the peers [default: a new virtual environment]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Trainer,
    Shapes,
    Commands,
    Python,
}

/// The programs under test, and a scratch folder in which they run.
struct Workbench {
    binary: PathBuf,
    python: PathBuf,
    folder: tempfile::TempDir,
}

impl Bench {
    pub fn run(self) -> anyhow::Result<()> {
        let python = self.python.map_or_else(|| shell::python_with("peers", &PEERS), Ok)?;
        let (binary, python) = (std::path::absolute(shell::release_binary()?)?, std::path::absolute(python)?);
        let bench = Workbench { binary, python, folder: tempfile::tempdir()? };
        let is_wanted = |part| self.parts.is_empty() || self.parts.contains(&part);
        if is_wanted(Part::Trainer) {
            let beside = Some(shell::root().join("../shared/thesis/data")).filter(|path| path.exists());
            trainer::run(&bench, self.data.or(beside).as_deref())?;
        }
        if is_wanted(Part::Shapes) {
            commands::on_shapes(&bench)?;
        }
        if is_wanted(Part::Commands) {
            commands::one_by_one(&bench)?;
        }
        if is_wanted(Part::Python) {
            let python = shell::python_with("bench-python", &[".[dask]", "pandas", "onnxruntime"])?;
            let arguments = ["xtask/peers/python_speed.py", "datasets/grinding.csv"];
            shell::run(Command::new(python).current_dir(shell::root()).args(arguments).arg(&bench.binary))?;
        }
        Ok(())
    }
}

impl Workbench {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, program: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).args(arguments.split_whitespace());
        command
    }

    fn ofr(&self, arguments: &str) -> anyhow::Result<Measured> {
        shell::measure(&mut self.command(&self.binary, arguments))
    }

    /// A script of xtask/peers.
    fn peer(&self, script: &str, arguments: &str) -> Command {
        let mut command = self.command(&self.python, "");
        command.arg(shell::root().join("xtask/peers").join(script)).args(arguments.split_whitespace());
        command
    }
}

impl Measured {
    /// A number in the JSON that it printed.
    fn figure(&self, pointer: &str) -> anyhow::Result<f64> {
        let json: Value = serde_json::from_str(&self.stdout)?;
        json.pointer(pointer).and_then(Value::as_f64).ok_or_else(|| anyhow::anyhow!("no {pointer} in {json}"))
    }
}
