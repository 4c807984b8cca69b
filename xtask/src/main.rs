//! The project's own tasks, run as `cargo xtask TASK`.

mod accuracy;
mod markdown;
mod shell;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Accuracy(accuracy::Accuracy),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Accuracy(task) => task.run(),
    }
}
