//! What can go wrong with a model.

use std::path::PathBuf;

/// Why a model cannot be opened, saved or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not begin as a model does.
    #[error("this is no model file; a fit makes one")]
    NoModel,
    /// The bytes were changed or cut, as the text says.
    #[error("the model is damaged ({0}); restore a copy or fit it again")]
    Damaged(String),
    /// A later release wrote the file.
    #[error("the model has format version {found}, and this ofr reads up to {known}; upgrade ofr")]
    Newer {
        /// The file's version.
        found: u32,
        /// The latest that this release reads.
        known: u32,
    },
    /// One of the errors above, in a file.
    #[error("{}: {problem}", path.display())]
    InFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: Box<Self>,
    },
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] ofr_data::FileError),
    /// Rows have another number of columns than the model has inputs.
    #[error("the model takes {needed} columns, not {given}")]
    Width {
        /// The model's inputs.
        needed: usize,
        /// The rows' columns.
        given: usize,
    },
    /// An interval's level is no probability.
    #[error("an interval's level lies between 0 and 1, such as 0.9, not {0}")]
    Level(f64),
    /// The fit held no rows out, so nothing calibrates an interval.
    #[error("intervals need held-out rows; fit with test rows, or without validation rows")]
    NotTested,
    /// The held-out errors cannot support so high a level.
    #[error(
        "{n_errors} held-out errors are too few for a level of {level}; ask for {} or less, or fit more rows",
        (1000 * n_errors / (n_errors + 1)) as f64 / 1000.0
    )]
    TooFewErrors {
        /// How many there are.
        n_errors: usize,
        /// What was asked for.
        level: f64,
    },
}
