//! What can be wrong with a question.

/// Why a question has no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A goal or a constraint is out of range.
    #[error("{0}")]
    Invalid(String),
    /// The genetic algorithm failed.
    #[error(transparent)]
    Search(#[from] ofr_ga::Error),
}
