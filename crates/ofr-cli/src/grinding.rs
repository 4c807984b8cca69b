//! `ofr grinding`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use clap::{Args, Subcommand};
use ofr_data::{ColumnKind, InputColumn, ResultWriter, RowStream, Schema, Value};
use ofr_grinding::{Fidelity, GENERATED_COLUMNS, Machine, Process, Setup, generated_row, round_roundness};
use rayon::prelude::*;

use crate::options::{Reading, read_text};
use crate::terminal::{self, Meter};

/// Few enough for Ctrl-C and the progress bar to answer promptly.
const ROWS_AT_ONCE: usize = 256;

/// Physical models of roundness in centerless grinding
#[derive(Subcommand)]
pub enum Grinding {
    /// Add each row's roundness in µm, by the low-fidelity model and by the simulator
    #[command(after_help = "Example:\n  ofr grinding simulate settings.csv --low-fidelity-only")]
    Simulate {
        /// Rows of the twelve settings; `ofr grinding generate --rows 3` shows them
        table: PathBuf,
        /// Skip the simulator, which takes over ten times as long
        #[arg(long)]
        low_fidelity_only: bool,
        #[command(flatten)]
        shop: Shop,
        #[command(flatten)]
        reading: Reading,
    },
    /// Write random settings with their simulated roundness
    #[command(after_help = "Example:\n  ofr grinding generate --rows 4096 --out parts.csv")]
    Generate {
        /// How many
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=20_000_000))]
        rows: u32,
        /// The seed of the settings
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
        #[command(flatten)]
        shop: Shop,
    },
    /// Add each row's least stable number of lobes and its growth in a turn, by both models
    #[command(after_help = "Example:\n  ofr grinding lobes settings.csv")]
    Lobes {
        /// Rows of the twelve settings
        table: PathBuf,
        #[command(flatten)]
        shop: Shop,
        #[command(flatten)]
        reading: Reading,
    },
}

#[derive(Args)]
pub struct Shop {
    /// The machine's parameters where they differ from the defaults
    #[arg(long, value_name = "FILE.ron")]
    machine: Option<PathBuf>,
    /// Where to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

type Results = Result<Vec<Value<'static>>, ofr_grinding::Error>;

impl Grinding {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Generate { rows, seed, shop } => shop.generate(rows as usize, seed),
            Self::Simulate { table, low_fidelity_only, shop, reading } => {
                let names = &["lf_roundness", "hf_roundness"][..if low_fidelity_only { 1 } else { 2 }];
                shop.extend(&table, &reading, names, |setup| {
                    let mut values = vec![setup.low_fidelity()?.roundness()];
                    if !low_fidelity_only {
                        values.push(setup.high_fidelity()?.profile.roundness());
                    }
                    Ok(values.into_iter().map(round_roundness).map(Value::Number).collect())
                })
            }
            Self::Lobes { table, shop, reading } => {
                let names = ["lf_lobes", "lf_growth", "lf_stable", "hf_lobes", "hf_growth", "hf_stable"];
                shop.extend(&table, &reading, &names, |setup| {
                    let values = |fidelity| {
                        let worst = setup.least_stable_lobe(fidelity);
                        let (lobes, growth) =
                            worst.map_or((f64::NAN, f64::NAN), |lobe| (lobe.lobes.into(), lobe.growth));
                        let is_stable = worst.is_none_or(|lobe| lobe.growth <= 0.0);
                        [Value::Number(lobes), Value::Number((growth * 1e6).round() / 1e6), Value::Flag(is_stable)]
                    };
                    Ok([Fidelity::Low, Fidelity::High].map(values).concat())
                })
            }
        }
    }
}

impl Shop {
    fn machine(&self) -> anyhow::Result<Machine> {
        let Some(path) = &self.machine else { return Ok(Machine::default()) };
        let machine: Machine = ron::from_str(&read_text(path)?).with_context(|| path.display().to_string())?;
        machine.validate().with_context(|| path.display().to_string())?;
        Ok(machine)
    }

    fn generate(&self, n_rows: usize, seed: u64) -> anyhow::Result<()> {
        let (machine, pool, meter) = (self.machine()?, ofr_core::thread_pool(self.threads)?, Meter::new());
        terminal::write_results(self.out.as_deref(), self.machine.as_deref().as_slice(), |out| {
            let mut writer = ResultWriter::new(out, &[], &GENERATED_COLUMNS)?;
            for first in (0..n_rows).step_by(ROWS_AT_ONCE) {
                terminal::check_interrupt()?;
                let batch = first..n_rows.min(first + ROWS_AT_ONCE);
                let simulate = |row: usize| generated_row(seed, row as u64, &machine);
                let results: Vec<_> = pool.install(|| batch.clone().into_par_iter().map(simulate).collect());
                for (row, values) in batch.clone().zip(results) {
                    writer.write_values(&values.with_context(|| format!("row {}", row + 1))?.map(Value::Number))?;
                }
                meter.show(Some(batch.end as f64 / n_rows as f64), format!("{} parts", batch.end));
            }
            Ok(writer.finish().map(drop)?)
        })
    }

    /// Writes the rows of `table`, each with the results that `compute` gives for its set-up.
    fn extend(
        &self,
        table: &Path,
        reading: &Reading,
        names: &[&str],
        compute: impl Fn(&Setup) -> Results + Sync,
    ) -> anyhow::Result<()> {
        let (machine, pool, meter) = (self.machine()?, ofr_core::thread_pool(self.threads)?, Meter::new());
        let inputs = Process::COLUMNS.map(|name| InputColumn { name: name.to_owned(), kind: ColumnKind::Number });
        let schema = Schema { inputs: inputs.into(), ..Schema::default() };
        let sources: Vec<_> = [Some(table), self.machine.as_deref()].into_iter().flatten().collect();
        terminal::write_results(self.out.as_deref(), &sources, |out| {
            let mut stream = RowStream::open(table, &reading.options(), &schema)?;
            let (mut writer, mut n_done) = (ResultWriter::new(out, stream.header(), names)?, 0);
            for chunk in &mut stream {
                let chunk = chunk?;
                let process = |row: usize| Process::from_row(std::array::from_fn(|column| chunk.inputs[[row, column]]));
                let results = |row: usize| compute(&Setup::new(&process(row)?, &machine)?);
                for batch in (0..chunk.n_rows()).collect::<Vec<_>>().chunks(ROWS_AT_ONCE) {
                    terminal::check_interrupt()?;
                    let computed: Vec<_> = pool.install(|| batch.par_iter().map(|&row| results(row)).collect());
                    for (&row, values) in batch.iter().zip(computed) {
                        n_done += 1;
                        let placed =
                            |error| anyhow!("{}, row {n_done} (line {}): {error}", table.display(), chunk.lines[row]);
                        writer.write_row(&chunk, row, &values.map_err(placed)?)?;
                    }
                    meter.show(None, format!("{n_done} parts"));
                }
            }
            writer.finish()?;
            terminal::notify(crate::cures::worded(&stream.notices()));
            Ok(())
        })
    }
}
