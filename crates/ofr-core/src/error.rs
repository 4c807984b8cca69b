//! What can go wrong, in words for the person who asked.

use ofr_data::Cure;

/// Why a fit, a prediction or a file failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what its fields are")]
pub enum Error {
    /// A table cannot be read or split.
    #[error(transparent)]
    Data(#[from] ofr_data::Error),
    /// A recipe is out of range, or every training diverged.
    #[error(transparent)]
    Network(#[from] ofr_nn::Error),
    /// The genetic algorithm refused its settings.
    #[error(transparent)]
    Search(ofr_ga::Error),
    /// No preset has this name.
    #[error("there is no preset \"{name}\"; use {}", known.join(", "))]
    UnknownPreset { name: String, known: &'static [&'static str] },
    /// Settings in RON cannot be read.
    #[error("line {}, column {}: {}", .0.span.end.line, .0.span.end.col, .0.code)]
    Ron(Box<ron::error::SpannedError>),
    /// A setting is outside its range.
    #[error("`{name}` must be from {low} to {high}, not {value}")]
    OutOfRange { name: &'static str, low: String, high: String, value: String },
    /// More threads were asked for than any machine can use.
    #[error("the limit is {limit} threads, not {threads}")]
    TooManyThreads { threads: usize, limit: usize },
    /// No network is as small as [`crate::Settings::max_parameters`].
    #[error("a network for these columns needs at least {least} parameters, not {limit}")]
    TooFewParameters { least: usize, limit: usize },
    /// The deadline is too near for even one training.
    #[error("a network of {n_parameters} parameters cannot be trained within the time limit, but narrower layers may")]
    TooSlow { n_parameters: usize },
    /// Rows that are to guide or judge a model were not read like its table, or none has a target.
    #[error("further tables need at least one row with a target, and the columns of the model's own table")]
    UnlikeTable,
    /// [`crate::Folds::Given`] holds no list.
    #[error("there are no splits")]
    NoSplits,
    /// A given split, counted from 1, names a row that the table does not have.
    #[error("split {split} names row {row}, but the rows count from 0 to {last}")]
    NoSuchRow { split: usize, row: usize, last: usize },
    /// A given split, counted from 1, has all of a target's rows on one side.
    #[error("split {split} must test on some rows with {target:?} and leave some to learn from")]
    OneSidedSplit { split: usize, target: String },
    /// The regressor of a [`crate::Scaler`]'s search gave another number of predictions than it was asked for.
    #[error("the regressor gave {given} values for {wanted} rows")]
    RegressorCount { given: usize, wanted: usize },
    /// That regressor gave no finite error for any candidate.
    #[error("the regressor's predictions are not finite")]
    RegressorNotFinite,
    /// Rows have another number of columns than a [`crate::Scaler`].
    #[error("the scaler takes {needed} columns, not {given}")]
    ScalerWidth { needed: usize, given: usize },
    /// A model cannot be opened or used.
    #[error(transparent)]
    Model(#[from] ofr_model::Error),
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] ofr_data::FileError),
    /// The threads or the [`crate::Executor`] failed.
    #[error("{0}")]
    Execution(String),
    /// The caller raised [`crate::Control::interrupt`].
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// The settings that would mend it, for [`ofr_data::with_cures`].
    pub fn cures(&self) -> &[Cure] {
        match self {
            Self::Data(error) => error.cures(),
            Self::TooFewParameters { .. } => &[Cure::MoreParameters],
            Self::TooSlow { .. } => &[Cure::MoreTime],
            _ => &[],
        }
    }
}

impl From<ofr_ga::Error> for Error {
    fn from(error: ofr_ga::Error) -> Self {
        match error {
            ofr_ga::Error::AllFailed(_) => ofr_nn::Error::Diverged.into(),
            _ => Self::Search(error),
        }
    }
}
