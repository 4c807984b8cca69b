//! `ofr export`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use ofr_core::Model;

use crate::terminal;

/// Write a model as an ONNX file or as C source
#[derive(Args)]
#[command(after_help = "Examples:\n  ofr export model.ofr --format onnx --out model.onnx\n  \
                        ofr export model.ofr --format c --out model.c")]
pub struct Export {
    /// A model that `ofr fit` saved
    model: PathBuf,
    /// What to write
    #[arg(long, ignore_case = true)]
    format: Format,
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
}

impl Export {
    pub fn run(self) -> anyhow::Result<()> {
        let model = Model::load(&self.model)?;
        terminal::write_results(Some(&self.out), &[&self.model], |out| {
            Ok(out.write_all(&match self.format {
                Format::Onnx => model.to_onnx(),
                Format::C => model.to_c().into_bytes(),
            })?)
        })
    }
}
