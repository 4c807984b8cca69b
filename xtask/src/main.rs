//! The project's own tasks, run as `cargo xtask TASK`.

mod accuracy;
mod markdown;
mod python;
mod shell;
mod thesis;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Accuracy(accuracy::Accuracy),
    ReproduceThesis(thesis::ReproduceThesis),
    TestPython(python::TestPython),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Accuracy(task) => task.run(),
        Task::ReproduceThesis(task) => task.run(),
        Task::TestPython(task) => task.run(),
    }
}
