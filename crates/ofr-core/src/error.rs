//! What can go wrong, in words for the person who asked.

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
    pub fn cures(&self) -> &[ofr_data::Cure] {
        match self {
            Self::Data(error) => error.cures(),
            _ => &[],
        }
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
