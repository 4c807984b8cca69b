//! What can go wrong, in words for the person who asked.

use std::path::{Path, PathBuf};

/// Why a fit, a prediction or a file failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A table cannot be read or split.
    #[error(transparent)]
    Data(#[from] ofr_data::Error),
    /// A recipe is out of range, or every training diverged.
    #[error(transparent)]
    Network(#[from] ofr_nn::Error),
    /// A setting or an argument is out of range.
    #[error("{0}")]
    Invalid(String),
    /// The bytes are no model that this version can use.
    #[error("{0}")]
    Model(String),
    /// A file cannot be read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    File {
        /// "read" or "write".
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// What stood in the way.
        cause: std::io::Error,
    },
    /// The threads or the [`crate::Executor`] failed.
    #[error("{0}")]
    Execution(String),
    /// The caller raised [`crate::Control::interrupt`].
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::File { action: "read", path: path.to_owned(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::File { action: "write", path: path.to_owned(), cause }
    }
}

impl From<ofr_ga::Error> for Error {
    fn from(error: ofr_ga::Error) -> Self {
        match error {
            ofr_ga::Error::AllFailed(_) => ofr_nn::Error::Diverged.into(),
            _ => Self::Invalid(error.to_string()),
        }
    }
}
