//! `ofr predict`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use ofr_core::Model;
use ofr_data::{Chunk, ResultWriter, RowStream, Value};
use ofr_model::Estimate;

use crate::options::Reading;
use crate::terminal;

/// Write a table's rows as CSV, each with the model's predictions
#[derive(Args)]
#[command(after_help = "Example:\n  ofr predict model.ofr new.csv --interval 0.9 --out predicted.csv")]
pub struct Predict {
    /// A model that `ofr fit` saved
    model: PathBuf,
    /// Rows with the model's inputs, in any order; - for standard input
    table: PathBuf,
    /// Add bounds that hold the measured value with this probability, such as 0.9
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    interval: Option<f64>,
    /// Where to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    reading: Reading,
}

impl Predict {
    pub fn run(self) -> anyhow::Result<()> {
        let model = Model::load(&self.model)?;
        let level = self.interval;
        level.map(|level| model.check_level(level)).transpose()?;
        let columns = result_columns(&model.schema().targets, level.is_some());
        let names: Vec<&str> = columns.iter().map(|(name, _)| name.as_str()).collect();
        let pool = ofr_core::thread_pool(self.threads)?;
        terminal::write_results(self.out.as_deref(), &[&self.model, &self.table], |out| {
            let mut stream = RowStream::open(&self.table, &self.reading.options(), model.schema())?;
            // Read before anything is written, so that a fault in a small file gives no output at all.
            let mut next = stream.next().transpose()?.map(Ok);
            let (mut writer, mut n_outside) = (ResultWriter::new(out, stream.header(), &names)?, 0);
            // While the pool predicts a chunk, this thread writes the one before it and reads the one after it.
            let mut finished: Option<anyhow::Result<Predicted>> = None;
            while next.is_some() || finished.is_some() {
                terminal::check_interrupt()?;
                let (current, before) = (next.take(), finished.take());
                pool.in_place_scope(|scope| {
                    scope.spawn(|_| finished = current.map(|chunk| Predicted::new(&model, &pool, chunk?, level)));
                    if let Some(predicted) = before.transpose()? {
                        predicted.write(&mut writer, &columns)?;
                        n_outside += predicted.are_outside.iter().filter(|&&is_outside| is_outside).count();
                    }
                    next = stream.next();
                    anyhow::Ok(())
                })?;
            }
            writer.finish()?;
            terminal::notify(crate::cures::worded(&stream.notices()));
            terminal::notify((n_outside > 0).then(|| format!("rows outside the training range: {n_outside}")));
            Ok(())
        })
    }
}

/// What a column of the results holds. The numbers are those of the targets.
#[derive(Clone, Copy)]
enum Content {
    Prediction(usize),
    Lower(usize),
    Upper(usize),
    OutsideRange,
}

fn result_columns(targets: &[String], has_bounds: bool) -> Vec<(String, Content)> {
    let mut columns = Vec::new();
    for (target, name) in targets.iter().enumerate() {
        let prefix = if targets.len() == 1 { String::new() } else { format!("{name}_") };
        columns.push((format!("{prefix}prediction"), Content::Prediction(target)));
        if has_bounds {
            columns.push((format!("{prefix}lower"), Content::Lower(target)));
            columns.push((format!("{prefix}upper"), Content::Upper(target)));
        }
    }
    let flag_at = if targets.len() == 1 { 1 } else { columns.len() };
    columns.insert(flag_at, ("outside_range".to_owned(), Content::OutsideRange));
    columns
}

struct Predicted {
    chunk: Chunk,
    /// Row after row, one for each target.
    predictions: Vec<Estimate>,
    are_outside: Vec<bool>,
}

impl Predicted {
    fn new(model: &Model, pool: &rayon::ThreadPool, chunk: Chunk, level: Option<f64>) -> anyhow::Result<Self> {
        let rows = chunk.inputs.view();
        let predictions = ofr_core::on_threads(pool, rows, |rows| match level {
            Some(level) => model.estimate(rows, level),
            None => {
                Ok(model.predict(rows)?.into_iter().map(|p| Estimate { prediction: p, lower: p, upper: p }).collect())
            }
        })?;
        Ok(Self { predictions, are_outside: model.outside_range(rows)?, chunk })
    }

    fn write(&self, writer: &mut ResultWriter<impl Write>, columns: &[(String, Content)]) -> io::Result<()> {
        let n_targets = self.predictions.len() / self.chunk.n_rows();
        let mut values = Vec::new();
        for (row, estimates) in self.predictions.chunks(n_targets).enumerate() {
            values.clear();
            values.extend(columns.iter().map(|(_, content)| match *content {
                Content::Prediction(target) => Value::Number(estimates[target].prediction),
                Content::Lower(target) => Value::Number(estimates[target].lower),
                Content::Upper(target) => Value::Number(estimates[target].upper),
                Content::OutsideRange => Value::Flag(self.are_outside[row]),
            }));
            writer.write_row(&self.chunk, row, &values)?;
        }
        Ok(())
    }
}

pub fn level(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&level| level > 0.0 && level < 1.0).ok_or("give a level between 0 and 1, such as 0.9")
}
