//! `ofr export`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use ofr_core::Model;

use crate::{predict, terminal};

/// Write a model as an ONNX file, as C source or as a JavaScript module
#[derive(Args)]
#[command(after_help = "Examples:\n  ofr export model.ofr --format onnx --out model.onnx\n  \
                        ofr export model.ofr --format c --interval 0.9 --out model.c")]
pub struct Export {
    /// A model that `ofr fit` saved
    model: PathBuf,
    /// What to write
    #[arg(long, ignore_case = true)]
    format: Format,
    /// Also give bounds that hold the measured value with this probability, such as 0.9, and the range flag
    #[arg(long, value_name = "LEVEL", value_parser = predict::level)]
    interval: Option<f64>,
    /// Where to write; - for standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A graph from `inputs`, f64 [rows, columns], to `prediction`
    Onnx,
    /// One C99 file with `double ofr_predict(const double *inputs)`
    C,
    /// One JavaScript module with `predict(row)`
    Js,
}

impl Export {
    pub fn run(self) -> anyhow::Result<()> {
        let model = Model::load(&self.model)?;
        let format = match self.format {
            Format::Onnx => ofr_model::Format::Onnx,
            Format::C => ofr_model::Format::C,
            Format::Js => ofr_model::Format::Js,
        };
        let bytes = model.export(format, self.interval)?;
        terminal::write_results(Some(&self.out), &[&self.model], |out| Ok(out.write_all(&bytes)?))?;
        if format == ofr_model::Format::Onnx {
            terminal::notify(model.coarse_in_32_bits());
        }
        Ok(())
    }
}
