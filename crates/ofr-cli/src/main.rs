//! The `ofr` command.

mod check;
mod cures;
mod design;
mod evaluate;
mod export;
mod fit;
mod grinding;
mod inspect;
mod job;
mod next;
mod options;
mod predict;
mod question;
mod suggest;
mod summary;
mod terminal;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// An accurate small model of a table, an honest figure for its error, and a way to deploy it.
#[derive(Parser)]
#[command(name = "ofr", version, after_help = "Start with:\n  ofr fit runs.csv --target roundness --out model.ofr")]
enum Command {
    Fit(fit::Fit),
    Predict(predict::Predict),
    Check(check::Check),
    Inspect(inspect::Inspect),
    Evaluate(evaluate::Evaluate),
    Export(export::Export),
    Suggest(suggest::Suggest),
    Design(design::Design),
    Next(next::Next),
    #[command(subcommand)]
    Grinding(grinding::Grinding),
    /// Print a script that completes ofr's commands in a shell
    #[command(after_help = "Example:\n  source <(ofr completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let error = match run(Command::parse()) {
        Ok(code) => return code,
        Err(error) => error,
    };
    // The reader has seen enough, as `head` does.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    terminal::say(format_args!("error: {}", cures::explained(&error)));
    ExitCode::from(match error.downcast_ref() {
        Some(ofr_core::Error::Interrupted) => terminal::INTERRUPTED_CODE,
        _ if error.is::<options::WrongCall>() => 2,
        _ => 1,
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    terminal::catch_interrupts()?;
    let result = match command {
        Command::Check(command) => return command.run(),
        Command::Fit(command) => command.run(),
        Command::Predict(command) => command.run(),
        Command::Inspect(command) => command.run(),
        Command::Evaluate(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Suggest(command) => command.run(),
        Command::Design(command) => command.run(),
        Command::Next(command) => command.run(),
        Command::Grinding(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "ofr", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    };
    result.map(|()| ExitCode::SUCCESS)
}
