//! Prints a table as a model sees it: `cargo run -p ofr-data --example show TABLE TARGET [ROWS]`.

use std::path::Path;
use std::process::ExitCode;

use ofr_data::{Error, ReadOptions, Roles, Table};

fn show(path: &str, target: &str, n_shown: usize) -> Result<(), Error> {
    let dataset = Table::read(Path::new(path), &ReadOptions::default())?.dataset(&Roles::target(target))?;
    dataset.notices().iter().for_each(|notice| eprintln!("{notice}"));
    dataset.schema.inputs.iter().for_each(|input| println!("{}: {:?}", input.name, input.kind));
    println!("{} rows", dataset.n_rows());
    for (inputs, target) in dataset.inputs.outer_iter().zip(&dataset.target).take(n_shown) {
        println!("{:?} -> {target}", inputs.to_vec());
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [path, target, rest @ ..] = &arguments[..] else {
        eprintln!("usage: show TABLE TARGET [ROWS]");
        return ExitCode::from(2);
    };
    if let Err(error) = show(path, target, rest.first().and_then(|rows| rows.parse().ok()).unwrap_or(10)) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
