//! A model as an ONNX file, as C source or as a JavaScript module. All read the description that [`Model::predict`] runs.

mod c;
mod contents;
mod js;
mod legend;
mod onnx;
mod test_rows;

use contents::Contents;

use crate::error::Error;
use crate::model::Model;

/// What a model can be exported as. docs/export.md describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A graph from `inputs` to `prediction`.
    Onnx,
    /// One C99 file.
    C,
    /// One JavaScript module.
    Js,
}

impl Model {
    /// The bytes of an export. With a `level`, it also gives the interval's bounds and the range flag.
    pub fn export(&self, format: Format, level: Option<f64>) -> Result<Vec<u8>, Error> {
        let contents = Contents::new(self, level)?;
        Ok(match format {
            Format::Onnx => onnx::file(&contents),
            Format::C => c::source(&contents).into_bytes(),
            Format::Js => js::module(&contents).into_bytes(),
        })
    }

    /// An ONNX file with the input `inputs`, f64 `[rows, columns]`, and the output `prediction`.
    pub fn to_onnx(&self) -> Vec<u8> {
        onnx::file(&Contents::plain(self))
    }

    /// One C99 file. For one target, it defines `double ofr_predict(const double *inputs)`.
    pub fn to_c(&self) -> String {
        c::source(&Contents::plain(self))
    }

    /// A warning for each input or target whose training range 32-bit numbers resolve only coarsely.
    pub fn coarse_in_32_bits(&self) -> Vec<String> {
        legend::coarse_in_32_bits(&Contents::plain(self))
    }
}
