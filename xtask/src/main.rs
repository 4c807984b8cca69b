//! The project's own tasks, run as `cargo xtask TASK`.

mod accuracy;
mod bench;
mod honesty;
mod markdown;
mod python;
mod shell;
mod thesis;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Accuracy(accuracy::Accuracy),
    Bench(bench::Bench),
    Honesty(honesty::Honesty),
    ReproduceThesis(thesis::ReproduceThesis),
    TestPython(python::TestPython),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Accuracy(task) => task.run(),
        Task::Bench(task) => task.run(),
        Task::Honesty(task) => task.run(),
        Task::ReproduceThesis(task) => task.run(),
        Task::TestPython(task) => task.run(),
    }
}
