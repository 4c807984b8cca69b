//! `ofr design`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use ofr_data::{ColumnKind, InputColumn, ResultWriter, Value};

use crate::options::WrongCall;
use crate::question::{SpaceOptions, explain};
use crate::{cures, terminal};

/// Write a first set of runs that fills the inputs' ranges, as CSV
#[derive(Args)]
#[command(
    after_help = "Example:\n  ofr design --range feed=0.01..0.02 --levels wheel=CBN,alumina --runs 12 --out runs.csv"
)]
pub struct Design {
    /// How many runs
    #[arg(long, value_name = "N")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=ofr_decide::MAX_RUNS as u64))]
    runs: usize,
    /// Add an empty column for a response
    #[arg(long, value_name = "COL", value_delimiter = ',')]
    target: Vec<String>,
    /// The seed of the runs and their order
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    space: SpaceOptions,
}

impl Design {
    pub fn run(self) -> anyhow::Result<()> {
        let design = ofr_decide::design(&self.space.space(&[])?, self.runs, self.seed).map_err(explain)?;
        let mut header: Vec<String> = design.inputs.iter().map(|input| input.name.clone()).collect();
        for target in &self.target {
            if header.contains(target) {
                return Err(WrongCall(format!("the sheet would have two columns called {target:?}")).into());
            }
            header.push(target.clone());
        }
        terminal::write_results(self.out.as_deref(), &[], |out| {
            write_runs(out, &header, &design.inputs, &design.runs)
        })?;
        terminal::notify(cures::worded(&design.notes));
        Ok(())
    }
}

/// Writes `runs` as CSV. A column of `header` that is none of the `inputs` stays empty.
pub fn write_runs(
    out: &mut dyn Write,
    header: &[String],
    inputs: &[InputColumn],
    runs: &[Vec<f64>],
) -> anyhow::Result<()> {
    let mut writer = ResultWriter::new(out, &[], &header.iter().map(String::as_str).collect::<Vec<_>>())?;
    let sources: Vec<_> = header.iter().map(|name| inputs.iter().position(|input| input.name == *name)).collect();
    for run in runs {
        let texts: Vec<String> = inputs.iter().zip(run).map(|(input, &value)| input.spell(value)).collect();
        let cells = sources.iter().map(|source| match *source {
            Some(input) if inputs[input].kind == ColumnKind::Number => Value::Number(run[input]),
            Some(input) => Value::Text(&texts[input]),
            None => Value::Text(""),
        });
        writer.write_values(&cells.collect::<Vec<_>>())?;
    }
    Ok(writer.finish().map(drop)?)
}
