//! `ofr predict`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use ofr_core::Model;
use ofr_data::{ResultWriter, RowStream, Value};

use crate::options::Reading;
use crate::terminal;

/// Write a table's rows as CSV, each with the model's prediction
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
        let interval = self.interval.map(|level| model.interval(level)).transpose()?;
        let names = &["prediction", "outside_range", "lower", "upper"][..if interval.is_some() { 4 } else { 2 }];
        let pool = ofr_core::thread_pool(self.threads)?;
        terminal::write_results(self.out.as_deref(), &[&self.model, &self.table], |out| {
            let mut stream = RowStream::open(&self.table, &self.reading.options(), model.schema())?;
            let header = stream.header().to_vec();
            // Read before anything is written, so that a fault in a small file gives no output at all.
            let first = stream.next().transpose()?;
            let (mut writer, mut n_outside) = (ResultWriter::new(out, &header, names)?, 0);
            for chunk in first.map(Ok).into_iter().chain(&mut stream) {
                terminal::check_interrupt()?;
                let chunk = chunk?;
                let predictions = model.predict_on(&pool, chunk.inputs.view())?;
                for (row, is_outside) in model.outside_range(chunk.inputs.view())?.into_iter().enumerate() {
                    let prediction = predictions[row];
                    let (lower, upper) =
                        interval.map_or((prediction, prediction), |interval| interval.around(prediction));
                    let values = [
                        Value::Number(prediction),
                        Value::Flag(is_outside),
                        Value::Number(lower),
                        Value::Number(upper),
                    ];
                    writer.write_row(&chunk, row, &values[..names.len()])?;
                    n_outside += usize::from(is_outside);
                }
            }
            writer.finish()?;
            terminal::notify(stream.notices());
            terminal::notify((n_outside > 0).then(|| format!("rows outside the training range: {n_outside}")));
            Ok(())
        })
    }
}

pub fn level(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&level| level > 0.0 && level < 1.0).ok_or("give a level between 0 and 1, such as 0.9")
}
